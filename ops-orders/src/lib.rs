//! Scenarios, operations orders and the platform catalogue.
//!
//! [`Scenario`], [`Order`] and [`Catalogue`] are plain data. [`Reading`] makes them from Sortie's XML,
//! C2SIM, MSDL, KML and GeoJSON, or gives all the [`Problems`] in those, each with its file, its line and its
//! cure. It also writes them. Nothing here simulates.
//!
//! ```
//! use sortie_ops_orders::Reading;
//!
//! let text = r#"
//!   <scenario name="Ferry">
//!     <force side="friendly">
//!       <unit name="A CO" at="35.94,-120.87"><platform type="AH-64D" count="2"/></unit>
//!     </force>
//!     <opord id="BN-1" to="a co">
//!       <execution><move to="35.90,-120.97" speed="100 kt"/><return/></execution>
//!     </opord>
//!   </scenario>"#;
//! let scenario = Reading::from_text("ferry.xml", text)?.scenario;
//! assert_eq!(scenario.units[0].members[1].marking, "A CO/2");
//! assert_eq!(scenario.orders[0].to, "A CO");
//! # Ok::<(), sortie_ops_orders::Problems>(())
//! ```

pub mod c2sim;
mod catalogue;
mod change;
mod files;
mod foreign;
mod gis;
mod lift;
mod msdl;
mod native;
mod order;
mod reading;
mod scenario;
mod sense;
mod shape;
mod survey;
mod text;

pub use catalogue::*;
pub use change::Change;
pub use foreign::Ownership;
pub use lift::Lift;
pub use native::schema;
pub use order::*;
pub use reading::{Arrival, Reading};
pub use scenario::*;
pub use survey::*;
pub use text::{Mistake, Problem, Problems, Source, Spot, quantity};
