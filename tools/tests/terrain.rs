//! `sortie terrain`, on the demo's ground.

use std::fs;
use std::path::Path;
use std::process::Command;

use serde_json::Value;
use tempfile::tempdir;

const HEADER: &str = "lat1,lon1,agl1,lat2,lon2,agl2";
const ANSWERS: &str = "lat1,lon1,agl1,lat2,lon2,agl2,visible\n36.55,-84.15,2,36.6,-84.2,2.5,false\n36.55,-84.15,2,36.6,-84.2,2500,true\n";

/// Standard output, or the message of an exit with status 2.
fn terrain(folder: &Path, arguments: &str) -> Result<String, String> {
    let mut command = Command::new(env!("CARGO_BIN_EXE_sortie"));
    command.current_dir(folder).arg("terrain").args(arguments.split(' '));
    if !arguments.contains("--terrain") {
        command.args(["--terrain", "demo"]);
    }
    let output = command.output().unwrap();
    let [out, error] = [output.stdout, output.stderr].map(|bytes| String::from_utf8(bytes).unwrap());
    match output.status.code() {
        Some(0) => Ok(out),
        Some(2) if out.is_empty() => Err(error),
        status => panic!("{status:?}: {out} {error}"),
    }
}

fn los(table: impl AsRef<[u8]>) -> Result<String, String> {
    let folder = tempdir().unwrap();
    fs::write(folder.path().join("rays.csv"), table).unwrap();
    terrain(folder.path(), "los rays.csv")
}

#[test]
fn a_table_reads_the_same_however_it_was_saved() {
    let clean = format!("{HEADER}\n36.55,-84.15,2,36.6,-84.2,2.5\n36.55,-84.15,2,36.6,-84.2,2500\n");
    let european = clean.replace(',', ";").replace('.', ",").replace("2500", "2.500");
    let tables = [
        clean.trim_end().to_owned(),
        clean.replace('\n', "\r"),
        clean.replace(',', ", ").replace("lat", "Lat "),
        clean.replace("2500", "\"2,500\"").replace("2.5\n", "2.5 m\n"),
        format!("\u{feff}Radar check;;;\r\n;;;\r\n{}", european.replace('\n', ";;\r\n;;;;;;;\r\n")),
        format!("sep=|\n{}", clean.replace(',', "|")),
    ];
    for table in tables {
        assert_eq!(los(&table).as_deref(), Ok(ANSWERS), "{table}");
    }
    let unicode: Vec<_> =
        format!("\u{feff}{}", clean.replace(',', "\t")).encode_utf16().flat_map(u16::to_le_bytes).collect();
    assert_eq!(los(unicode).as_deref(), Ok(ANSWERS));
}

#[test]
fn other_columns_are_kept_as_text() {
    let table = "name,lon1,lat1,agl1,lat2,lon2,agl2\n\"=A1, \"\"x\"\"\",-84.15,36.55,2,36.6,-84.2,2500\n";
    let answer = "name,lon1,lat1,agl1,lat2,lon2,agl2,visible\n\"'=A1, \"\"x\"\"\",-84.15,36.55,2,36.6,-84.2,2500,true\n";
    assert_eq!(los(table).as_deref(), Ok(answer));
}

#[test]
fn a_long_table_keeps_its_order() {
    let rows = |answers: [&str; 2]| -> String {
        let row = |at: usize| {
            format!("36.55,-84.15,2,36.6,-84.2,{}.{at:06}{}\r\n", [2, 2500][at % 3 % 2], answers[at % 3 % 2])
        };
        (0..70_000).map(row).collect()
    };
    let answer = format!("{HEADER},visible\n{}", rows([",false", ",true"]).replace('\r', ""));
    assert!(los(format!("{HEADER}\r\n{}", rows(["", ""]))) == Ok(answer));
}

#[test]
fn a_bad_row_is_named_by_its_line() {
    for (row, cause) in [
        ("36.55,-84.15,2,37.6,-84.2,2", "37.600000,-84.200000 is off the terrain"),
        ("36.55,-84.15,2,96.6,-84.2,2", "the latitude 96.6"),
        ("36.55,-84.15,NaN,36.6,-84.2,2", "the height NaN"),
        ("36.55,-84.15,high,36.6,-84.2,2", "agl1 is \"high\""),
        ("36.55,-84.15,2,36.6", "lon2 is \"\""),
        ("36,55,-84,15,2,36,6,-84,2,2", "more fields than the header"),
        ("36,-84,\"1,200\",36,-84,2", "decimals or thousands"),
    ] {
        let message = los(format!("{HEADER}\r\n36.55,-84.15,2,36.6,-84.2,2\r\n\r\n{row}\r\n")).unwrap_err();
        assert!(message.contains("rays.csv, line 4: ") && message.contains(cause), "{message}");
    }
    assert!(los("1,2,3,4,5,6\n").unwrap_err().contains("no header"));
}

#[test]
fn heights_are_given_only_on_the_data() {
    let here = Path::new(".");
    assert!(terrain(here, "height 36.485,-84.2308333").unwrap().contains("\n36.485000,-84.230833,1076.00,"));
    assert!(
        terrain(here, "height -8.5,-34").unwrap_err().contains("-8.500000,-34.000000 is off the terrain")
    );
    assert!(terrain(here, "height -8.5,-34 --outside sea").unwrap().ends_with(",0.00,0.0\n"));
    assert!(terrain(here, "info").unwrap().contains("heights 236 to 1076 m"));
}

#[test]
fn a_viewshed_is_never_overwritten_unasked_nor_taken_for_ground() {
    let folder = tempdir().unwrap();
    let run = |more: &str| terrain(folder.path(), &format!("viewshed --at 36.6,-84.2 --height 100ft {more}"));
    assert!(run("--out v.tif --out v.png").unwrap().contains("posts are seen"));
    let first = fs::read(folder.path().join("v.tif")).unwrap();
    assert!(
        first.starts_with(b"II*") && fs::read(folder.path().join("v.png")).unwrap().starts_with(b"\x89PNG")
    );
    assert!(run("--out v.tif --radius 1km").unwrap_err().contains("v.tif exists"));
    assert_eq!(fs::read(folder.path().join("v.tif")).unwrap(), first);
    run("--out v.tif --radius 1km --force").unwrap();
    assert_ne!(fs::read(folder.path().join("v.tif")).unwrap(), first);
    assert!(run("--out v.jpg").unwrap_err().contains(".tif and .png"));
    assert!(run("--terrain v.tif").unwrap_err().contains("not elevation"));
    assert!(run("--terrain .").unwrap_err().contains("no elevation files"));
}

#[test]
fn routes_and_positions_come_out_as_geojson() {
    let folder = tempdir().unwrap();
    let first = |arguments| {
        serde_json::from_str::<Value>(&terrain(folder.path(), arguments).unwrap()).unwrap()["features"][0]
            .take()
    };
    let route = first(
        "route --from 36.48,-84.18 --to 36.68,-84.12 --threat 36.58,-84.15 --threat-height 30m --out r.png",
    );
    assert_eq!(route["geometry"]["coordinates"][0], serde_json::json!([-84.18, 36.48]));
    assert!(route["properties"]["exposed_m"].as_f64() < route["properties"]["straight_exposed_m"].as_f64());
    let position = first(
        "cover --at 36.58,-84.16 --threat 36.56,-84.13;36.57,-84.12 --threat-height 10m --out c.png --out c.tif",
    );
    assert_eq!(position["properties"]["covered"], true);
    assert!(position["properties"]["mask_agl_m"].as_f64() < position["properties"]["unmask_agl_m"].as_f64());
    assert_eq!(fs::read_dir(folder.path()).unwrap().count(), 3);
}
