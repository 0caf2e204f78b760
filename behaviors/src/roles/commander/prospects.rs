//! The backbrief's account of a plan's chance, and of the tasks that the plan leaves out.

use super::Estimate;
use super::odds::Odds;
use super::supplies::{Stock, Supplies};
use crate::interface::Setting;
use crate::reasoning::learning::chance_of_all;
use crate::roles::mission::{Activity, Briefing, Step};

impl Estimate {
    pub(super) fn prospects(&self, briefing: &Briefing, setting: &Setting, odds: &Odds) -> Vec<String> {
        let supplies = Supplies::new(self, setting);
        let helicopters = self.flies_helicopters(setting);
        let (mut stock, mut chances) = (supplies.stock, Vec::new());
        for step in &briefing.steps {
            if let Activity::Rearm { .. } = step.activity {
                stock = supplies.rearmed(stock).unwrap_or(Stock { missiles: supplies.full, turnrounds: 0 });
            }
            let (Activity::Engage(position), Some(goal)) = (step.activity, briefing.goals.get(step.goal))
            else {
                continue;
            };
            let position = &briefing.chart.positions[position];
            let range_m = position.centre.distance_m(position.aim.place);
            let Some(((area, _), need)) = goal.attack().zip(odds.need(goal, Some(range_m))) else { continue };
            let scouts = |it: &Step| it.goal == step.goal && matches!(it.activity, Activity::Scout(_));
            let with_scouts = briefing.steps.iter().any(scouts) || (self.is_repair() && briefing.scouts > 0);
            let approach =
                (odds.chance_of_approach(area, with_scouts), format!("no loss at {}", position.name));
            chances.extend(helicopters.then_some(approach));

            let missiles = stock.missiles + stock.turnrounds * supplies.full;
            let (kills, each) = (need.kills, 100.0 * need.chance);
            let words = format!("{kills} kills in {} from {missiles} shots of {each:.0}%", area.name);
            chances.push((need.chance_with(missiles), words));
            stock =
                supplies.after(stock, need.missiles_for(0.5)).unwrap_or(Stock { missiles: 0, turnrounds: 0 });
        }

        let parts: Vec<_> =
            chances.iter().map(|(chance, words)| format!("{words}, {:.0}%", 100.0 * chance)).collect();
        let whole = 100.0 * chance_of_all(chances.iter().map(|&(chance, _)| chance));
        let chance = (!parts.is_empty())
            .then(|| format!("Chance that all goes to plan: {whole:.0}% ({}).", parts.join("; ")));
        let dropped = briefing.goals.iter().filter(|goal| goal.shelved && goal.attack().is_some());
        let dropped = dropped
            .filter_map(|goal| Some(format!("Not taken on: {} ({}).", goal.words(), goal.ended.as_ref()?.1)));
        chance.into_iter().chain(dropped).collect()
    }
}
