//! Business hours, and when customers can expect the team back.

use engine::{Context, Edit, Field, Kind, PageQuery, Tx, quoted};
use jiff::{civil::Date, tz::TimeZone};
use model::{Error, Keys, Need, Permission, Record, Result, Time};
use serde::{Deserialize, Serialize};
use store::Select;

use super::{DAYS, Target, Week, calendar::Calendar, recompute};
use crate::limits;

const MOST_HOURS: i64 = 20;

#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Hours {
    pub title: String,
    pub time_zone: String,
    pub week: Week,
    /// In order, each once.
    pub holidays: Vec<Date>,
    /// Whether they only time targets, and say nothing to customers.
    pub is_internal: bool,
}

impl Hours {
    pub(super) fn calendar(self) -> Calendar {
        Calendar {
            zone: TimeZone::get(&self.time_zone).unwrap_or(TimeZone::UTC),
            week: self.week,
            holidays: self.holidays,
        }
    }
}

impl Record for Hours {
    const KIND: &str = "hours";
    const NOUN: &str = "schedule";

    fn keys(&self) -> Keys<'_> {
        Keys::default()
    }
}

impl Kind for Hours {
    const PERMISSION: Permission = Permission::ManageSettings;

    fn title(&self) -> String {
        self.title.clone()
    }

    fn fields(&self, _: &Context<'_>) -> Result<Vec<Field>> {
        let mut fields = vec![
            Field::new("Name", &self.title),
            Field::new("Time zone", &self.time_zone),
        ];
        let days = DAYS.into_iter().zip(self.week.texts());
        fields.extend(days.map(|(day, hours)| Field::new(day, hours.join(", "))));
        let holidays: Vec<_> = self.holidays.iter().map(Date::to_string).collect();
        let is_shown = if self.is_internal { "no" } else { "yes" };
        fields.extend([
            Field::new("Holidays", holidays.join(", ")),
            Field::new("Shown to customers", is_shown),
        ]);
        Ok(fields)
    }

    fn check(edit: &Edit<'_, Self>, cx: &Context<'_>) -> Result<()> {
        limits::at_most(MOST_HOURS, "schedules", edit, cx)?;
        if edit.after.is_none()
            && let Some(target) = cx.list(&Target::counting_in(edit.id))?.first()
        {
            return Err(Error::conflict(format!(
                "The target {} counts in these hours. Change or delete it first.",
                quoted(&target.title)
            )));
        }
        Ok(())
    }

    fn follow_up(edit: &Edit<'_, Self>, tx: &mut Tx<'_>) -> Result<()> {
        match tx.count(&Target::counting_in(edit.id))? {
            0 => Ok(()),
            _ => recompute::start(tx),
        }
    }
}

/// The team is outside its hours.
pub struct Away {
    pub back_at: Time,
    /// The same time in the team's zone, which it names, in a form that needs no language.
    pub back_at_there: String,
}

/// Gives nothing while any hours that customers are shown are open, or if there are none.
pub struct WhenBack;

impl PageQuery for WhenBack {
    const NEED: Need = Need::Public;
    type Output = Option<Away>;

    fn is_quick(&self) -> bool {
        true
    }

    fn read(self, cx: &Context<'_>) -> Result<Option<Away>> {
        let all = cx.list(&Select::<Hours>::all())?.into_iter();
        let shown = all
            .filter(|it| !it.is_internal)
            .map(|it| it.value.calendar());
        let openings = shown.filter_map(|it| Some((it.next_opening(cx.now)?, it.zone)));
        let first = openings.min_by_key(|(at, _)| *at);
        Ok(first.filter(|(at, _)| *at > cx.now).map(|(at, zone)| {
            let local = zone.to_datetime(at.timestamp()).strftime("%Y-%m-%d %H:%M");
            Away {
                back_at: at,
                back_at_there: format!("{local} ({})", zone.iana_name().unwrap_or("UTC")),
            }
        }))
    }
}
