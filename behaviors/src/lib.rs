//! The minds of simulated crews and commanders: percepts in, controls and radio messages out.
//!
//! Nothing here reads a clock, a socket, a file or the true world. The world's crate depends on this one, so
//! this one cannot depend on it.
//!
//! - [`interface`]: all that passes between a mind and its body.
//! - [`reasoning`]: the agent loop, perception, teamwork and planning, none of which knows a helicopter.
//! - [`roles`]: the pilot, ground forces, fighters, the company commander and the headquarters.
//!
//! ```
//! use sortie_behaviors::interface::Outbox;
//! use sortie_behaviors::roles::Headquarters;
//! use sortie_ops_orders::Reading;
//!
//! let order = r#"<opord id="BN-1" to="A CO"><execution><move to="36.6,-84.2"/></execution></opord>"#;
//! let mut headquarters = Headquarters::new(jiff::Timestamp::UNIX_EPOCH);
//! headquarters.take_order(&Reading::from_text("order.xml", order)?.scenario.orders[0], 0.0);
//! let mut outbox = Outbox::default();
//! headquarters.decide(0.0, |_| None, &mut outbox);
//! assert_eq!(outbox.messages[0].unit, "A CO");
//! # Ok::<(), sortie_ops_orders::Problems>(())
//! ```

pub mod interface;
pub mod reasoning;
pub mod roles;
