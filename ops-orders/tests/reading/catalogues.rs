use sortie_ops_orders::Catalogue;

use crate::assert_one_problem;

#[test]
fn a_change_to_one_field_keeps_the_others() {
    let changed =
        Catalogue::with_changes("own.toml", "[[platform]]\nname = 'ah-64d'\nmobility.climb_mps = 5").unwrap();
    let mut expected = Catalogue::default();
    let apache = expected.platform_named("AH-64D").unwrap();
    expected.platforms[usize::from(apache.0)].mobility.climb_mps = 5.0;
    assert_eq!(changed, expected);
}

#[test]
fn new_entries_can_name_each_other() {
    let renamed = Catalogue::BUILT_IN.replace("\"AH-64D\"", "\"Tiger\"").replace("\"Hellfire\"", "\"Spike\"");
    let catalogue = Catalogue::with_changes("own.toml", &renamed).unwrap();
    let tiger = &catalogue[catalogue.platform_named("Tiger").unwrap()];
    assert_eq!(catalogue[tiger.loads[0].weapon].name, "Spike");
    assert_eq!(catalogue.platforms.len(), Catalogue::default().platforms.len() + 1);
}

#[test]
fn a_wrong_field_is_reported_at_its_line() {
    for (entry, field, words) in [
        ("[[platform]]\nname = 'AH-64D'", "mobility = { climb_mps = 0 }", "above 0"),
        ("[[platform]]\nname = 'AH-64D'", "signature = nan", "signature of NaN"),
        ("[[platform]]\nname = 'AH-64D'", "sensor.rang_m = 1", "range_m"),
        ("[[platform]]\nname = 'AH-64D'", "dis_type = '1.2.3.999'", "not a DIS type"),
        ("[[platform]]\nname = 'AH-64D'", "loads = [{ weapon = 'Helfire', rounds = 1 }]", "\"Hellfire\"?"),
        ("[[weapon]]\nname = 'TOW'", "kill_chance = [1, 1, 1.5]", "at most 1"),
        ("[[weapon]]\nname = 'TOW'", "range_m = 'far'", "expected f64"),
        ("[[weapon]]\nname = 'TOW'", "range_m 1", "TOML"),
        ("\n", "[[weapon]]\nname = 'new'", "missing field"),
        ("\n", "[[platforms]]", "did you mean \"platform\""),
        ("\n", "format = 2", "newer Sortie"),
    ] {
        assert_one_problem(
            Catalogue::with_changes("own.toml", &format!("{entry}\n{field}")),
            "own.toml:3",
            words,
        );
    }
}
