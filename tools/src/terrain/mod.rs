//! `sortie terrain`: the questions that pilots and commanders ask the ground, for whoever lays out an exercise.

mod cover;
mod ground;
mod info;
mod los;
mod output;
mod picture;
mod rays;
mod route;
mod viewshed;

use crate::failure::Failure;

#[derive(clap::Subcommand)]
pub enum Command {
    /// List elevation files, and check that they can be read
    Info(info::Args),
    /// Print the height and slope of the ground at some places
    Height(info::HeightArgs),
    /// Say whether each line of sight in a table is clear
    Los(los::Args),
    /// Map what can be seen from a place
    Viewshed(viewshed::Args),
    /// Map the cover from some threats, and rank firing positions
    Cover(cover::Args),
    /// Find a route that hides from some threats
    Route(route::Args),
}

impl Command {
    pub fn run(self) -> Result<(), Failure> {
        match self {
            Command::Info(args) => info::run(args),
            Command::Height(args) => info::heights(args),
            Command::Los(args) => los::run(args),
            Command::Viewshed(args) => viewshed::run(args),
            Command::Cover(args) => cover::run(args),
            Command::Route(args) => route::run(args),
        }
    }
}
