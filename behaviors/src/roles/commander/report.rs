//! What a commander tells the headquarters.

use sortie_ops_orders::Talk;

use super::{Commander, Company, Post, goals};
use crate::interface::{Note, Outbox, Outcome};
use crate::roles::mission::{Status, Tasking};

impl Commander {
    /// Concludes the order when it can, and reports whenever the unit's position has changed or is asked for.
    pub(super) fn report(
        &mut self,
        tasking: &Tasking,
        team: &Company,
        post: &Post,
        out: &mut Outbox,
    ) -> Option<(u32, Status)> {
        let phase = u8::from(self.proposal.is_some())
            + 2 * u8::from(self.refusal.as_ref().is_some_and(|it| it.0 == tasking.version));
        let is_news = self.reported.replace((team.stamp(), tasking.version, phase))
            != Some((team.stamp(), tasking.version, phase));
        let asked = std::mem::take(&mut self.wants_report);
        if !is_news && !asked {
            return None;
        }
        let (order, finished) = (tasking.order.id.clone(), team.step().is_none());
        let status = match (&self.refusal, team.plan(), &self.proposal) {
            (Some((version, why)), ..) if *version == tasking.version => Status::Concluded {
                outcome: Outcome::Unachievable,
                reason: format!("refused: {why}"),
                finished,
            },
            (_, Some(briefing), _) if briefing.tasking.version == tasking.version => {
                let goals = goals::at_step(briefing, team.step(), post.ledger, &post.setting.catalogue);
                let doing = team
                    .step()
                    .and_then(|step| briefing.steps.get(step))
                    .map_or("at rest", |step| &step.words);
                let (present, fuel, at) = (team.present().count(), 100.0 * post.own.fuel, post.own.at.place);
                let enemy = post.picture.live_enemies().count();
                let text = format!(
                    "{doing}; {present} present at {at:.4}; fuel {fuel:.0}%; {enemy} of the enemy known alive"
                );
                out.notes.push(Note::SituationReport { order: order.clone(), text: text.clone() });
                let remark = if tasking.retasked > 0 { "; a frago replaced the remaining tasks" } else { "" };
                goals::conclude(&goals, post.ledger)
                    .map(|(outcome, reason)| (outcome, reason + remark))
                    .map_or(Status::UnderWay(text), |(outcome, reason)| Status::Concluded {
                        outcome,
                        reason,
                        finished,
                    })
            }
            (.., Some((_, backbrief))) => Status::Planned(backbrief.clone()),
            _ => Status::Preparing,
        };
        // A task that was given up has been taken up again.
        self.concluded.take_if(|_| matches!(status, Status::UnderWay(_)));
        if let Status::Concluded { outcome, reason, .. } = &status
            && self.concluded.replace(tasking.version) != Some(tasking.version)
        {
            out.notes.push(Note::OrderEnded {
                order,
                version: tasking.version,
                outcome: *outcome,
                reason: reason.clone(),
            });
        }
        // The headquarters hears of each new task and of the outcome, and not of every step.
        let task =
            team.plan().zip(team.step()).and_then(|(briefing, step)| Some(briefing.steps.get(step)?.goal));
        let is_new_task =
            self.reported_task.replace((tasking.version, task)) != Some((tasking.version, task));
        let routine = match status {
            Status::Preparing => true,
            Status::UnderWay(_) | Status::Concluded { finished: false, .. } => {
                !is_new_task || tasking.order.talk == Talk::Silence
            }
            _ => false,
        };
        (asked || !routine).then_some((tasking.version, status))
    }
}
