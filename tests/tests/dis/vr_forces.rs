//! Two captures of VR-Forces, each of one ground vehicle, heard at the simulation's 20 ticks a second.

use std::time::Duration;

use sortie_federate::dis::{Decoder, Inbox, Participant};
use sortie_federate::traffic::{EntityUpdate, Traffic};

use crate::{arriving, datagrams, files};

const TICK: Duration = Duration::from_millis(50);

fn distance_m(a: [f64; 3], b: [f64; 3]) -> f64 {
    a.iter().zip(b).map(|(a, b)| (a - b) * (a - b)).sum::<f64>().sqrt()
}

#[test]
fn the_vehicle_moves_smoothly_and_expires_144_s_after_its_last_word() {
    let Some(files) = files("vrforces") else { return };
    for file in files {
        let capture = datagrams(&file);
        let last_state = capture.iter().rfind(|(_, bytes)| bytes[2] == 1).unwrap().0;
        let mut decoder = Decoder::new(Participant { exercise: capture[0].1[1], ..Participant::default() });
        let mut waiting = capture.iter().peekable();
        let mut last: Option<(Duration, EntityUpdate)> = None;
        let (mut jump_m, mut longest_leg_m, mut expiries) = (0.0_f64, 0.0_f64, Vec::new());
        for now in (0..6000).map(|tick| TICK * tick) {
            let mut inbox = Inbox::default();
            while let Some((at, bytes)) = waiting.next_if(|(at, _)| *at <= now) {
                decoder.handle_datagram(arriving(*at, bytes), &mut inbox);
            }
            decoder.handle_time(now, &mut inbox);
            for traffic in inbox.traffic {
                match (traffic, &last) {
                    (Traffic::Entity(update), None) => last = Some((now, update)),
                    (Traffic::Entity(update), Some((then, before))) => {
                        assert_eq!(update.id, before.id);
                        let reckoned = before.motion.location_after((now - *then).as_secs_f64());
                        jump_m = jump_m.max(distance_m(reckoned, update.motion.location_m));
                        longest_leg_m =
                            longest_leg_m.max(distance_m(before.motion.location_m, update.motion.location_m));
                        last = Some((now, update));
                    }
                    (Traffic::Expired(id), Some((_, before))) if id == before.id => expiries.push(now),
                    (other, _) => assert!(matches!(other, Traffic::Transmitter(_)), "{other:?}"),
                }
            }
        }
        let [expiry] = expiries[..] else { panic!("{expiries:?}") };
        let silence_s = (expiry - last_state).as_secs_f64();
        // Without dead reckoning each jump would be a whole leg.
        assert!(jump_m < 0.5 && longest_leg_m > 30.0, "{file:?}: {jump_m} m in legs of {longest_leg_m} m");
        assert!((144.0..144.2).contains(&silence_s), "{file:?}: {silence_s} s");
    }
}
