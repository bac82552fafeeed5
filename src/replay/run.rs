//! Applies a log to a program, step by step, by the rules in `docs/replay.md`.

use typed_index_collections::TiVec;

use super::graph::Graph;
use super::queue::Queue;
use super::{Cause, Contradiction, Effect, NEVER, Round, RoundKind, Time, TooLarge, Visit, rules};
use crate::limits::clipped;
use crate::program::{Log, NodeId, Program, Step, Sym, Users};
use crate::units::plural;

/// How many names a contradiction lists.
const LISTED_NAMES: usize = 4;

/// All that a run through the log finds out.
pub struct Applied {
    pub graph: Graph,
    pub effects: Vec<Effect>,
    pub rounds: Vec<Round>,
    pub visits: Vec<Visit>,
    pub contradictions: Vec<Contradiction>,
}

/// Why a step could not be applied in full.
enum Fault {
    Contradiction(String),
    TooLarge(TooLarge),
}

struct Run<'a> {
    program: &'a Program,
    log: &'a Log,
    graph: Graph,
    queue: Queue,
    /// The node that each of the log's strings names now.
    named: Vec<Option<NodeId>>,
    /// Each node's latest name, once a step has fused something into it.
    fusion_names: TiVec<NodeId, Option<Sym>>,
    /// How many rounds there had been when the node last was an operand of a round's fusion.
    touched_by_round: TiVec<NodeId, u32>,
    /// Multi-output fusions. XLA puts a `get-tuple-element` before each user, under a name that we don't know.
    has_unnamed_users: TiVec<NodeId, bool>,
    /// The consumers of the round whose fusion steps are still coming.
    open_round: Vec<NodeId>,
    rounds: Vec<Round>,
    visits: Vec<Visit>,
    contradictions: Vec<Contradiction>,
}

pub fn run(program: &Program, log: &Log) -> Result<Applied, TooLarge> {
    let nodes = program.instructions.len();
    let mut run = Run {
        program,
        log,
        graph: Graph::new(program),
        queue: Queue::new(nodes, log.steps.len()),
        named: initial_names(program, log),
        fusion_names: vec![None; nodes].into(),
        touched_by_round: vec![u32::MAX; nodes].into(),
        has_unnamed_users: vec![false; nodes].into(),
        open_round: Vec::new(),
        rounds: Vec::new(),
        visits: Vec::new(),
        contradictions: Vec::new(),
    };
    for (step, time) in log.steps.iter().zip(1..) {
        let effect = match run.step(step, time) {
            Ok(effect) => effect,
            Err(Fault::TooLarge(limit)) => return Err(limit),
            Err(Fault::Contradiction(problem)) => {
                run.contradictions.push(Contradiction { step: time, problem });
                Effect::None
            }
        };
        run.graph.check(time)?;
        run.queue.effects.push(effect);
        run.extend_to(time);
    }
    // A round that is cut off would look like multi-output fusion.
    if !log.is_partial {
        run.close_round();
    }
    let Run { graph, queue, rounds, visits, contradictions, .. } = run;
    Ok(Applied { graph, effects: queue.effects, rounds, visits, contradictions })
}

fn initial_names(program: &Program, log: &Log) -> Vec<Option<NodeId>> {
    let mut named = vec![None; log.strings.count()];
    for computation in program.outer_computations() {
        for &node in &program.computations[computation].instructions {
            if let Some(name) = log.strings.find(program.name_of(node)) {
                named[name.index()] = Some(node);
            }
        }
    }
    named
}

impl Run<'_> {
    // A function of its own, so that browsers optimise it while the loop around it runs.
    #[inline(never)]
    fn step(&mut self, step: &Step, time: Time) -> Result<Effect, Fault> {
        let continues_round = matches!(step, Step::Fusion { producer, .. }
            if self.rounds.last().is_some_and(|round| Some(round.producer) == self.named[producer.index()]));
        if !continues_round {
            self.close_round();
        }
        match *step {
            Step::Fusion { fusion, producer, consumer } => {
                let producer = self.producer(producer, time)?;
                self.fuse(producer, consumer, fusion, time)
            }
            Step::Update { producer, users, us_fused, us_unfused } => {
                let producer = self.producer(producer, time)?;
                self.check_users(producer, &users, time);
                let is_delta = self.touched_by_round[producer] == self.rounds.len() as u32;
                Ok(Effect::Priced {
                    producer,
                    price: self.queue.update(producer, time, us_fused, us_unfused, is_delta),
                })
            }
            Step::Ineligible { producer, .. } => {
                let producer = self.producer(producer, time)?;
                self.queue.remove(producer, time);
                Ok(Effect::Refused { producer })
            }
            Step::Unknown => {
                Err(Fault::Contradiction("it is of a kind that this version doesn't know".into()))
            }
        }
    }

    /// Counts step `time` towards the current visit, and towards its round or opening batch.
    fn extend_to(&mut self, time: Time) {
        let Some(visit) = self.visits.last_mut() else { return };
        visit.end = time;
        match self.rounds.last_mut() {
            Some(round) if round.start >= visit.start => round.end = time,
            _ => visit.priced = time,
        }
    }

    fn find(&self, name: Sym, role: &str) -> Result<NodeId, Fault> {
        let problem = match self.named[name.index()].map(|node| (node, self.graph.endings[node].gone_at)) {
            Some((node, NEVER)) => return Ok(node),
            Some((_, gone_at)) => format!("was fused away at step {gone_at}"),
            None => "is not in the graph".to_owned(),
        };
        Err(Fault::Contradiction(format!("its {role} {} {problem}", self.logged(name))))
    }

    /// Finds a step's producer, and moves on to its computation.
    fn producer(&mut self, name: Sym, time: Time) -> Result<NodeId, Fault> {
        let node = self.find(name, "producer")?;
        let computation = self.program.computation_of(node);
        if self.visits.last().is_none_or(|visit| visit.computation != computation) {
            let start = time - 1;
            self.queue.clear(start);
            self.visits.push(Visit { computation, start, priced: start, end: start });
        }
        Ok(node)
    }

    /// For a contradiction's message.
    fn name(&self, node: NodeId) -> &str {
        self.fusion_names[node].map_or(clipped(self.program.name_of(node)), |name| self.logged(name))
    }

    fn logged(&self, name: Sym) -> &str {
        clipped(&self.log.strings[name])
    }

    fn check_users(&mut self, producer: NodeId, logged: &Users, step: Time) {
        let is_unchecked = logged.count > 0 && *logged == Users::unchecked(logged.count);
        if is_unchecked || self.has_unnamed_users[producer] || self.graph.has_these_users(producer, logged) {
            return;
        }
        let ours: Vec<_> =
            self.graph.users(producer).take(LISTED_NAMES + 1).map(|user| self.name(user)).collect();
        let more = |is_cut: bool| if is_cut { ", …" } else { "" };
        let problem = format!(
            "XLA lists {} of {} ({}{}), but the graph has others ({}{})",
            plural(logged.count as usize, "user"),
            self.name(producer),
            self.logged(logged.first),
            more(logged.count > 1),
            ours[..ours.len().min(LISTED_NAMES)].join(", "),
            more(ours.len() > LISTED_NAMES),
        );
        self.contradictions.push(Contradiction { step, problem });
    }

    fn fuse(&mut self, producer: NodeId, consumer_name: Sym, name: Sym, time: Time) -> Result<Effect, Fault> {
        let consumer = self.find(consumer_name, "consumer")?;
        if self.find(name, "fusion").is_ok_and(|other| other != consumer) {
            return Err(Fault::Contradiction(format!("its fusion's name {} is taken", self.logged(name))));
        }
        if !self.graph.fuse(producer, consumer, time, Cause::Logged, name).map_err(Fault::TooLarge)? {
            let problem = format!("{} is not an operand of {}", self.name(producer), self.name(consumer));
            return Err(Fault::Contradiction(problem));
        }
        if self.open_round.is_empty() {
            self.open(producer, time);
        }
        self.open_round.push(consumer);
        if let Some(round) = self.rounds.last_mut() {
            round.fused = time;
        }
        if name != consumer_name {
            // To XLA it is a new instruction, which has no priority yet.
            self.queue.remove(consumer, time);
            self.named[consumer_name.index()] = None;
            self.named[name.index()] = Some(consumer);
            self.graph.rename(consumer, &self.log.strings[name]);
        }
        self.fusion_names[consumer] = Some(name);
        if !self.graph.has_users(producer) && !self.program.is_root(producer) {
            self.graph.remove(producer, time);
        }
        Ok(Effect::Fused { producer, consumer })
    }

    fn is_lone_bitcast(&self, node: NodeId) -> bool {
        self.fusion_names[node].is_none() && rules::is_free_bitcast(self.program, node)
    }

    /// Starts a round at step `time`, and takes its producer from the queue.
    fn open(&mut self, producer: NodeId, time: Time) {
        let entry = self.queue.entry(producer);
        let kind = match entry.zip(self.queue.best()) {
            _ if self.is_lone_bitcast(producer) => RoundKind::Bitcast,
            Some(((_, price), best)) if rules::ties_with(price.priority(), best) => RoundKind::TopOfQueue,
            _ => RoundKind::Unexplained,
        };
        let priced_at = entry.map(|(step, _)| step);
        self.rounds.push(Round { producer, start: time - 1, fused: time, end: time, kind, priced_at });
        self.queue.remove(producer, time);
    }

    /// Ends a round's fusion steps, if they have not been ended.
    fn close_round(&mut self) {
        let (Some(&round), [_, ..]) = (self.rounds.last(), &self.open_round[..]) else { return };
        let is_left_with_users = round.kind != RoundKind::Bitcast
            && self.graph.users(round.producer).any(|user| !self.is_lone_bitcast(user));
        if is_left_with_users {
            self.finish_multi_output(round);
        }
        for consumer in self.open_round.drain(..) {
            for operand in self.graph.operands(consumer) {
                self.touched_by_round[operand] = self.rounds.len() as u32;
            }
        }
    }

    /// A producer that keeps users other than bitcasts was fused as an extra output.
    fn finish_multi_output(&mut self, round: Round) {
        let others: Vec<_> = self.graph.users(round.producer).collect();
        let kind = match self.open_round[..] {
            [fusion] if !self.graph.depends_on_any(fusion, others.clone()) => {
                self.graph.move_users(round.producer, fusion, round.fused);
                self.has_unnamed_users[fusion] = true;
                RoundKind::MultiOutput
            }
            _ => {
                let left = others
                    .iter()
                    .find(|&&user| !self.is_lone_bitcast(user))
                    .map_or("", |&user| self.name(user));
                let problem = format!("{} was not fused into its user {left}", self.name(round.producer));
                self.contradictions.push(Contradiction { step: round.fused, problem });
                RoundKind::Unexplained
            }
        };
        if let Some(round) = self.rounds.last_mut() {
            // Its queue entry, if it has one, can be stale.
            (round.kind, round.priced_at) = (kind, None);
        }
    }
}
