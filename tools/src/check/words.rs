//! What was understood, in an operator's words.

use std::io::{self, Write};

use sortie_ops_orders::quantity::KNOT_MPS;
use sortie_ops_orders::{
    Action, Catalogue, Environment, FlightMode, Force, Measure, MeasureKind, Moment, OnContact, Order, Pace,
    Reading, Scenario, Shape, Start, Survey, Talk, TargetKind, Task, Unit,
};

pub fn describe(out: &mut impl Write, reading: &Reading, notes: &[String]) -> io::Result<()> {
    let scenario = &reading.scenario;
    if !reading.orders_only {
        setting(out, scenario)?;
        writeln!(out, "\nUnits")?;
        for unit in scenario.all_units() {
            let platforms = platform_counts(unit, &scenario.catalogue).into_iter();
            let platforms: Vec<_> = platforms.map(|(name, count)| format!("{count} {name}")).collect();
            let place = unit
                .aboard
                .as_ref()
                .map_or(format!("at {:.5}", unit.at), |carrier| format!("aboard {carrier}"));
            writeln!(out, "  {} ({}): {} {place}", unit.name, side(unit.force), platforms.join(", "))?;
        }
        for unit in &scenario.remote_units {
            writeln!(out, "  {} ({}): another simulator's {}", unit.name, side(unit.force), unit.remote)?;
        }
        writeln!(out)?;
    }
    section(
        out,
        "Overlay",
        scenario.overlay.iter().map(|drawn| limits(drawn).unwrap_or_else(|| measure(drawn))),
    )?;
    for order in &reading.c2sim_orders {
        let tasks = order.tasks.iter().map(|task| format!("{} for {}: {}", task.code, task.unit, task.kind));
        section(out, &format!("C2SIM order {}", order.id), tasks)?;
    }
    for order in &scenario.orders {
        paragraphs(out, order, &scenario.catalogue)?;
    }
    section(
        out,
        "Script",
        scenario.script.iter().map(|(time, event)| format!("{}: {}", moment(*time), action(event))),
    )?;
    section(out, "Notes", notes.iter().cloned())?;
    writeln!(out, "No errors.")
}

fn section(out: &mut impl Write, title: &str, lines: impl Iterator<Item = String>) -> io::Result<()> {
    let body: String = lines.map(|line| format!("  {line}\n")).collect();
    if body.is_empty() { Ok(()) } else { writeln!(out, "{title}\n{body}") }
}

fn setting(out: &mut impl Write, scenario: &Scenario) -> io::Result<()> {
    writeln!(out, "Scenario \"{}\"", scenario.name)?;
    if let Some(start) = scenario.start {
        writeln!(out, "  Starts at {start}")?;
    }
    for path in &scenario.terrain.paths {
        writeln!(out, "  Terrain: {}", path.display())?;
    }
    let Environment { visibility_m, light, wind_mps, wind_from_deg } = scenario.environment;
    let wind = if wind_mps > 0.0 {
        format!("wind {} from {wind_from_deg:03.0}°", speed(wind_mps))
    } else {
        "calm".into()
    };
    writeln!(out, "  {light:?}, visibility {}, {wind}", distance(visibility_m))?;
    for net in &scenario.nets {
        writeln!(out, "  Net {} on {} MHz", net.name, net.frequency_hz as f64 / 1e6)?;
    }
    for &(one, other, hostile) in &scenario.hostility.exceptions {
        writeln!(out, "  Forces {} and {} are {}hostile", one.0, other.0, if hostile { "" } else { "not " })?;
    }
    Ok(())
}

/// Each run of members of one type.
pub fn platform_counts<'a>(unit: &Unit, catalogue: &'a Catalogue) -> Vec<(&'a str, usize)> {
    let runs = unit.members.chunk_by(|one, next| one.platform == next.platform);
    runs.map(|run| (catalogue[run[0].platform].name.as_str(), run.len())).collect()
}

fn paragraphs(out: &mut impl Write, order: &Order, catalogue: &Catalogue) -> io::Result<()> {
    let start = match order.start {
        Start::Now => "at once".into(),
        Start::OnOrder => "on order".into(),
        Start::At(time) => format!("at {}", moment(time)),
    };
    let mut lines = Vec::new();
    if !order.after.orders.is_empty() {
        let delay = if order.after.delay_s > 0.0 {
            format!(", and {} s more", order.after.delay_s)
        } else {
            String::new()
        };
        lines.push(format!("Wait for the end of {}{delay}", order.after.orders.join(" and ")));
    }
    for report in &order.enemy {
        lines.push(format!(
            "Enemy: {} {} at {}",
            report.count,
            catalogue[report.platform].name,
            measure(&report.at)
        ));
    }
    if !order.mission.is_empty() {
        lines.push(format!("Mission: {}", order.mission));
    }
    lines.extend(order.tasks.iter().zip(1..).map(|(step, number)| format!("{number}. {}", task(step))));
    lines.extend(order.needs_approval.then(|| "Wait for the backbrief to be approved".into()));
    lines.extend(order.overlay.iter().filter_map(limits));
    lines.extend(order.bingo_fuel.map(|share| format!("Turn for home at {} fuel", percent(share))));
    lines.extend(order.net.as_ref().map(|net| format!("Talk on the net {net}")));
    match order.talk {
        Talk::Everything => lines.push("Report everything".into()),
        Talk::Silence => lines.push("Keep radio silence".into()),
        Talk::Selective => {}
    }
    section(
        out,
        &format!("Order {} from {} to {}, starting {start}", order.id, order.from, order.to),
        lines.into_iter(),
    )
}

fn task(task: &Task) -> String {
    let phrase = |word, place: &Option<Measure>| {
        place.as_ref().map(|place| format!(" {word} {}", measure(place))).unwrap_or_default()
    };
    match task {
        Task::Move { route, to, pace, on_contact } => {
            format!("Move{}{}{}", phrase("along", route), phrase("to", to), manner(*pace, *on_contact))
        }
        Task::AttackByFire { from, into, until } => {
            format!(
                "Attack by fire{} into {} until {} are destroyed",
                phrase("from", from),
                measure(into),
                percent(*until)
            )
        }
        Task::Lift(lift) => {
            let escort =
                lift.escort.as_ref().map(|escort| format!(", escorted by {escort}")).unwrap_or_default();
            let alternates: String =
                lift.alternates.iter().map(|zone| format!(" or {}", measure(zone))).collect();
            let way = [("from", &lift.from), ("by way of", &lift.link_up), ("along", &lift.route)];
            let way: String = way.into_iter().map(|(word, place)| phrase(word, place)).collect();
            let (zone, manner) = (measure(&lift.into), manner(lift.pace, None));
            format!("Lift {}{way} into {zone}{alternates}{manner}{escort}", lift.troops)
        }
        Task::Return { route, pace, on_contact } => {
            format!("Return{}{}", phrase("along", route), manner(*pace, *on_contact))
        }
        Task::Survey(Survey { targets, dead, .. }) => {
            let hard = targets.iter().filter(|target| target.kind == TargetKind::Hard).count();
            let avoided: String =
                dead.iter().map(|area| format!("; keep out of {}", measure(area))).collect();
            format!("Survey {hard} hard and {} soft targets{avoided}", targets.len() - hard)
        }
        Task::Reconnoitre { route, pace } => format!("Reconnoitre {}{}", measure(route), manner(*pace, None)),
        Task::Unsupported { name, points } => {
            format!("{name}, by way of {} places (not supported)", points.len())
        }
    }
}

fn manner(pace: Pace, on_contact: Option<OnContact>) -> String {
    let speed = pace.speed_mps.map(|speed_mps| format!(" at {}", speed(speed_mps))).unwrap_or_default();
    let mode = pace.mode.map_or("", |mode| match mode {
        FlightMode::LowLevel => ", flying low level",
        FlightMode::Contour => ", flying contour",
        FlightMode::NapOfTheEarth => ", flying nap-of-the-earth",
    });
    let contact = on_contact.map_or("", |on_contact| match on_contact {
        OnContact::Bypass => "; bypass any enemy on the way",
        OnContact::Destroy => "; destroy any enemy on the way",
    });
    format!("{speed}{mode}{contact}")
}

fn measure(Measure { name, kind, shape, .. }: &Measure) -> String {
    let kind = match kind {
        MeasureKind::Point => "point",
        MeasureKind::Route => "route",
        MeasureKind::Line => "line",
        MeasureKind::Area => "area",
        MeasureKind::ClosedArea => "closed area",
        MeasureKind::HoldingArea => "holding area",
        MeasureKind::BattlePosition => "battle position",
        MeasureKind::EngagementArea => "engagement area",
        MeasureKind::LandingZone => "landing zone",
    };
    match shape {
        Shape::Line(points) => {
            let length_m = points.windows(2).map(|leg| leg[0].distance_m(leg[1])).sum();
            format!("{kind} {name} ({})", distance(length_m))
        }
        _ => format!("{kind} {name}"),
    }
}

fn limits(drawn: &Measure) -> Option<String> {
    let limits = drawn.limits;
    let stated = [
        (drawn.kind == MeasureKind::ClosedArea).then(|| "keep out".to_owned()),
        limits.floor_agl_m.map(|floor_m| format!("floor {}", distance(floor_m))),
        limits.ceiling_agl_m.map(|ceiling_m| format!("ceiling {}", distance(ceiling_m))),
        limits.active_from.map(|from| format!("active from {}", moment(from))),
        limits.active_until.map(|until| format!("active until {}", moment(until))),
    ];
    let stated: Vec<_> = stated.into_iter().flatten().collect();
    (!stated.is_empty()).then(|| format!("For {}: {}", measure(drawn), stated.join(", ")))
}

fn action(action: &Action) -> String {
    let whom = |names: &[String]| match names {
        [first, _, _, _, ..] => format!("{first} and {} more", names.len() - 1),
        _ => names.join(", "),
    };
    match action {
        Action::Kill(names) => format!("kill {}", whom(names)),
        Action::Revive(names) => format!("revive {}", whom(names)),
        Action::Move(names, place) => format!("move {} to {place:.5}", whom(names)),
        Action::Remove(names) => format!("remove {}", whom(names)),
        Action::Invulnerable(names) => format!("make {} invulnerable", whom(names)),
        Action::Disarm(names) => format!("disarm {}", whom(names)),
        Action::Resupply(names) => format!("resupply {}", whom(names)),
        Action::Mute(names) => format!("mute {}", whom(names)),
        Action::SplitNet(names) => format!("split {} from the net", whom(names)),
        Action::RejoinNet(names) => format!("rejoin {} to the net", whom(names)),
        Action::SilenceController(names) => format!("silence the controller of {}", whom(names)),
        Action::RestoreController(names) => format!("restore the controller of {}", whom(names)),
        Action::Add(units) => {
            format!("add {}", whom(&units.iter().map(|unit| unit.name.clone()).collect::<Vec<_>>()))
        }
        Action::RadioLoss(share) => format!("radios lose {} of messages", percent(*share)),
        Action::Release(id) => format!("release order {id}"),
        Action::Approve(id) => format!("approve the backbrief of {id}"),
        Action::Reject(id) => format!("reject the backbrief of {id}"),
        Action::Frago(frago) => {
            let redrawn = frago.overlay.iter().map(|drawn| format!("Draw {}", measure(drawn)));
            let changes: Vec<_> = redrawn.chain(frago.tasks.iter().map(task)).collect();
            format!("frago {} to {}: {}", frago.id, frago.order, changes.join(". "))
        }
    }
}

fn side(force: Force) -> String {
    let side = ["neutral", "friendly", "opposing"][usize::from(force.0 % 3)];
    if force.0 > 3 { format!("{side}, force {}", force.0) } else { side.into() }
}

fn moment(moment: Moment) -> String {
    match moment {
        Moment::SecondsIn(seconds) if seconds % 60.0 == 0.0 => format!("H+{} min", seconds / 60.0),
        Moment::SecondsIn(seconds) => format!("H+{seconds} s"),
        Moment::At(time) => time.to_string(),
    }
}

fn distance(metres: f64) -> String {
    if metres < 1000.0 { format!("{metres:.0} m") } else { format!("{:.1} km", metres / 1000.0) }
}

fn speed(speed_mps: f64) -> String {
    format!("{:.0} kt", speed_mps / KNOT_MPS)
}

fn percent(share: f64) -> String {
    format!("{}%", (share * 1000.0).round() / 10.0)
}
