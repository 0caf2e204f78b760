//! Each page as one file, which asks nothing of any other. Its modules are in its import map.

use base64::prelude::{BASE64_STANDARD, Engine};

/// Each module's name under `sortie/`, and its source.
type Modules = &'static [(&'static str, &'static str)];

macro_rules! modules {
    ($folder:literal: $($name:literal)*) => {
        &[$((
            concat!($folder, "/", $name, ".js"),
            include_str!(concat!("../../web/src/", $folder, "/", $name, ".js")),
        )),*]
    };
}

const VENDOR: Modules = &[("vendor.js", include_str!("../../web/vendor/bundle.js"))];
const COMMON: Modules = modules!("common": "chart" "dom" "events" "measures" "relief" "symbols" "traffic");
const SERVED: Modules = modules!("served": "api" "fields" "tasks" "xml");

pub struct Page(&'static str, &'static [Modules]);

pub const REVIEW: Page =
    Page("review", &[modules!("review": "exports" "main" "outcome" "plots" "timeline" "tracks")]);
pub const CONSOLE: Page =
    Page("console", &[SERVED, modules!("console": "crew" "frago" "main" "orders" "picture" "umpire")]);
pub const EDITOR: Page = Page(
    "editor",
    &[SERVED, modules!("editor": "board" "draft" "forms" "main" "outline" "scenario" "sight")],
);

impl Page {
    /// `data` is JSON.
    pub fn html(&self, data: &str) -> String {
        let mut imports = String::new();
        for (name, source) in [VENDOR, COMMON].iter().chain(self.1).copied().flatten() {
            imports += if imports.is_empty() { "" } else { ",\n" };
            imports += &format!("\"sortie/{name}\": \"data:text/javascript;charset=utf-8;base64,");
            BASE64_STANDARD.encode_string(source, &mut imports);
            imports += "\"";
        }
        format!(
            include_str!("../../web/page.html"),
            licences = include_str!("../../web/vendor/LICENSES.txt"),
            style = include_str!("../../web/page.css"),
            imports = imports,
            // In JSON this can stand only inside a string, and without it no text can end the element.
            data = data.replace('<', "\\u003c"),
            page = self.0,
        )
    }
}
