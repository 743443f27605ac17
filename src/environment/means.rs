//! The arms' true means in a group of trials, and which arms are present, as the rounds go by.

use super::history::{Current, History};
use super::mean_at::Inputs;
use super::{Arms, Environment, Family, Mirror, Shape, Source, arms};
use crate::expression::{Bounds, Operand, RowExpression, number_text};
use crate::random::{Lanes, Normals, Purpose};
use crate::simd::math::max;
use crate::simd::{Grid, vectorized};
use itertools::izip;

pub struct Means<'a> {
    environment: &'a Environment,
    lanes: Lanes,
    mirror: Mirror,
    changes_made: usize,
    drift: Option<Normals>,
    mean_at: Option<Schedule>,
    /// The rounds after which arms join or leave, the next one last.
    turnovers: Vec<u64>,
    /// As the spec gives them, with their changes and drift. For revenue, they are the chances of paying.
    given: Grid<f64>,
    /// After `mean_at`, the amounts of revenue and the mirror, where there is any of those.
    derived: Option<Grid<f64>>,
    /// Each lane's best mean among the arms that are present.
    pub best: Grid<f64>,
    pub present: Vec<u32>,
    pub shapes: Vec<Shape>,
    /// The last round in which all of this holds.
    pub last_round: u64,
    history: Option<History>,
}

/// `mean_at`, ready to be worked out.
struct Schedule {
    expression: RowExpression,
    allowed: Bounds,
    /// It is constant within each run of so many rounds.
    period: u64,
    joins: Vec<u64>,
    /// Where every lane has the same means, they are worked out once, with these rows of means, arms and ages.
    rows: Option<[Vec<f64>; 3]>,
}

/// A mean that `mean_at` has put out of range.
pub struct MeanError {
    pub lane: usize,
    pub message: String,
}

impl<'a> Means<'a> {
    /// Where means move, they are not ready until the first [`Self::advance`].
    pub fn new(environment: &'a Environment, lanes: &Lanes) -> Self {
        let (arms, mirror) = (environment.listed_arms(), environment.mirror());
        let is_derived = environment.mean_at.is_some()
            || environment.null.is_some()
            || mirror.turns()
            || arms.iter().any(|arms| arms.value.is_some());
        let mut means = Self {
            environment,
            lanes: lanes.clone(),
            mirror,
            changes_made: 0,
            drift: (environment.drift() > 0.0).then(|| Normals::new(lanes, Purpose::Drift, lanes.arms)),
            mean_at: Schedule::new(environment, lanes),
            turnovers: environment.turnovers().into_iter().rev().collect(),
            given: lanes.grid_of(environment.source.file_means().unwrap_or_default().iter().copied()),
            derived: is_derived.then(|| lanes.grid(0.0)),
            best: lanes.row(0.0),
            present: environment.present(1),
            shapes: vec![Shape::PLAIN; lanes.arms],
            last_round: 0,
            history: None,
        };
        means.draw(arms);
        if environment.has_contexts() {
            let of_lane = |lane| environment.first_means(lanes.key(lane));
            (0..lanes.width).for_each(|lane| means.given.set_lane(lane, lanes.width, of_lane(lane)));
            means.shapes.fill(Shape { sd: environment.given_sd(), value: 1.0 });
        }
        if means.mean_at.is_none() {
            means.update(1).ok().expect("only `mean_at` can fail");
        }
        means
    }

    /// Each slot's mean, mirrored so that higher is better.
    #[inline]
    pub fn grid(&self) -> &Grid<f64> {
        self.derived.as_ref().unwrap_or(&self.given)
    }

    /// Makes [`Self::lead`] and [`Self::control_regret`] possible. It comes before the first round.
    pub fn keep_history(&mut self) {
        self.history = Some(History::new(&self.lanes, self.environment.control));
    }

    /// How much better than the control an arm has truly been, up to a `round` that has the present means. Without a
    /// control, it is compared with the best of the other arms.
    pub fn lead(&self, lane: usize, arm: usize, round: u64) -> f64 {
        let current = Current { means: self.grid(), best: &self.best };
        self.history
            .as_ref()
            .map_or(f64::NAN, |history| history.lead(lane, arm, round, &self.present, current))
    }

    /// The regret of always pulling the control, up to a `round` that has the present means.
    pub fn control_regret(&self, lane: usize, round: u64) -> Option<f64> {
        self.history.as_ref()?.control_regret(lane, round, Current { means: self.grid(), best: &self.best })
    }

    /// Moves on to `round`, which is the one after [`Self::last_round`]. Says whether arms joined or left.
    pub fn advance(&mut self, round: u64) -> Result<bool, MeanError> {
        if let Some(history) = &mut self.history {
            let means = self.derived.as_ref().unwrap_or(&self.given);
            history.extend(round - 1, Current { means, best: &self.best });
        }
        if let Some(change) =
            self.environment.changes().get(self.changes_made).filter(|change| change.after < round)
        {
            self.changes_made += 1;
            self.draw(&change.arms);
        }
        if let (Some(normals), &Source::Arms { family, drift, .. }, 2..) =
            (&mut self.drift, &self.environment.source, round)
        {
            let steps = normals.draw();
            vectorized!(self.lanes.set, {
                izip!(&mut *self.given, steps)
                    .for_each(|(mean, &step)| *mean = drift.mul_add(f64::from(step), *mean));
            });
            (family.reflect)(self.lanes.set, &mut self.given);
        }
        let is_turnover = self.turnovers.pop_if(|after| *after < round).is_some();
        if is_turnover {
            let before = std::mem::replace(&mut self.present, self.environment.present(round));
            let has_joined = self.present.iter().any(|arm| before.binary_search(arm).is_err());
            self.history.iter_mut().filter(|_| has_joined).for_each(History::restart);
        }
        self.update(round).map(|()| is_turnover)
    }

    /// For means that follow each round's context.
    pub(super) fn replace(&mut self, change: impl FnOnce(&mut [f64])) {
        change(&mut self.given);
        self.update(1).ok().expect("contexts exclude `mean_at`");
    }

    fn draw(&mut self, arms: &[Arms]) {
        let (Lanes { width, .. }, null) = (&self.lanes, self.environment.null);
        let (width, pays_amounts) = (*width, self.environment.family().is_some_and(Family::pays_amounts));
        for (number, (shape, arm)) in izip!(&mut self.shapes, arms::each(arms)).enumerate() {
            *shape = null.map_or(arm.shape(), |null| null.shape(number, arm.shape(), pays_amounts));
        }
        if arms.iter().any(|arms| arms.mean.is_drawn()) {
            (0..width).for_each(|lane| {
                self.given.set_lane(
                    lane,
                    width,
                    arms::draw_means(arms, self.lanes.key(lane), self.changes_made),
                )
            });
        } else {
            izip!(self.given.chunks_exact_mut(width), arms::each(arms))
                .for_each(|(row, arm)| row.fill(arm.mean.range()[0]));
        }
    }

    fn update(&mut self, round: u64) -> Result<(), MeanError> {
        let (Lanes { set, width, .. }, mirror) = (&self.lanes, self.mirror);
        let (set, width) = (*set, *width);
        if let Some(derived) = &mut self.derived {
            // Under a null, only the original's mean is worked out.
            let original = self.environment.null.map(|null| [null.original as u32]);
            let arms = match &original {
                Some(original) if self.present.contains(&original[0]) => &original[..],
                Some(_) => &[],
                None => &self.present,
            };
            match &mut self.mean_at {
                Some(schedule) => {
                    schedule.fill(self.environment, &self.lanes, round, arms, &self.given, derived)?
                }
                None => derived.copy_from_slice(&self.given),
            }
            let rows = izip!(derived.chunks_exact_mut(width), &self.shapes);
            for (row, &Shape { value, .. }) in rows.filter(|(_, shape)| shape.value != 1.0 || mirror.turns())
            {
                vectorized!(set, row.iter_mut().for_each(|mean| *mean = mirror.of(*mean * value)));
            }
            if let Some(null) = self.environment.null {
                for (arm, lane) in itertools::iproduct!(0..self.lanes.arms, 0..width) {
                    derived[arm * width + lane] = null.copy(arm, derived[null.original * width + lane]);
                }
            }
        }
        let (means, best) = (self.derived.as_ref().unwrap_or(&self.given), &mut *self.best);
        vectorized!(set, {
            best.fill(f64::NEG_INFINITY);
            for &arm in &self.present {
                izip!(&mut *best, &means[arm as usize * width..])
                    .for_each(|(best, &mean)| *best = max(*best, mean));
            }
        });
        let next_change = self.environment.changes().get(self.changes_made).map(|change| change.after);
        let period_end = self.mean_at.as_ref().map(|schedule| round.next_multiple_of(schedule.period));
        let ends =
            [next_change, self.turnovers.last().copied(), period_end, self.drift.as_ref().map(|_| round)];
        self.last_round = ends.into_iter().flatten().min().unwrap_or(u64::MAX);
        Ok(())
    }
}

impl Schedule {
    fn new(environment: &Environment, lanes: &Lanes) -> Option<Self> {
        let (mean_at, arms) = (environment.mean_at.as_ref()?, lanes.arms);
        let (given, largest) = (environment.family()?.means(), mean_at.largest);
        let is_shared = !environment.has_drawn_means() && environment.drift() == 0.0;
        let mut joins = Vec::from_iter(arms::each(environment.listed_arms()).map(|arm| arm.joins));
        joins.resize(arms, 0);
        Some(Self {
            expression: if is_shared { mean_at.compile(arms, arms) } else { mean_at.compile(lanes.width, 0) },
            allowed: Bounds::real(given.least.max(-largest), given.most.min(largest)),
            period: environment.mean_at_period()?,
            joins,
            rows: is_shared
                .then(|| [vec![0.0; arms], (0..arms).map(|arm| arm as f64).collect(), vec![0.0; arms]]),
        })
    }

    /// An arm that is absent keeps its given mean.
    fn fill(
        &mut self,
        environment: &Environment,
        lanes: &Lanes,
        round: u64,
        present: &[u32],
        given: &[f64],
        means: &mut [f64],
    ) -> Result<(), MeanError> {
        let (&Lanes { set, width, .. }, rounds_per_day, allowed) =
            (lanes, environment.rounds_per_day, self.allowed);
        let age = |joins: u64| round as f64 - joins as f64;
        if present.len() < lanes.arms {
            means.copy_from_slice(given);
        }
        let mut store = |arm: usize, values: Operand| {
            let row = &mut means[arm * width..][..width];
            let is_allowed = |&mean: &f64| (mean >= allowed.least) & (mean <= allowed.most);
            let all_allowed = vectorized!(
                set,
                match values {
                    Operand::One(mean) => (row.fill(mean), is_allowed(&mean)).1,
                    Operand::Many(means) =>
                        (
                            row.copy_from_slice(means),
                            means.iter().fold(true, |all, mean| all & is_allowed(mean))
                        )
                            .1,
                }
            );
            let Some(lane) = (!all_allowed).then(|| row.iter().position(|mean| !is_allowed(mean))).flatten()
            else {
                return Ok(());
            };
            Err(MeanError { lane, message: refusal(environment, arm, round, row[lane]) })
        };
        let mut arms = present.iter().map(|&arm| arm as usize);
        let Some([shared, numbers, ages]) = &mut self.rows else {
            return arms.try_for_each(|arm| {
                let (mean, age) =
                    (Operand::Many(&given[arm * width..][..width]), Operand::One(age(self.joins[arm])));
                let inputs = Inputs { mean, arm: Operand::One(arm as f64), age, round, rounds_per_day };
                store(arm, inputs.evaluate(set, &mut self.expression))
            });
        };
        for (mean, age_now, row, &joins) in
            izip!(&mut *shared, &mut *ages, given.chunks_exact(width), &self.joins)
        {
            (*mean, *age_now) = (row[0], age(joins));
        }
        let [mean, arm, age] = [shared, numbers, ages].map(|row| Operand::Many(row));
        let values = Inputs { mean, arm, age, round, rounds_per_day }.evaluate(set, &mut self.expression);
        arms.try_for_each(|arm| store(arm, Operand::One(values.at(arm))))
    }
}

fn refusal(environment: &Environment, arm: usize, round: u64, mean: f64) -> String {
    let family = environment.family().expect("`mean_at` needs a family");
    let problem = match family.means() {
        allowed if allowed.allows(mean) => {
            "which is thousands of times its usual values: smooth the spike".into()
        }
        allowed => format!("but it must be {allowed}; min() and max() can keep it there"),
    };
    let day =
        environment.rounds_per_day.map_or(String::new(), |rounds| format!(" (day {})", (round - 1) / rounds));
    format!(
        "in round {round}{day}, `mean_at` gives arm {arm} a {} of {}, {problem}",
        family.mean_key(),
        number_text(mean)
    )
}
