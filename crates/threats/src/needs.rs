//! Which literals a match needs, and how far from its start. Distances are in a text's outline.

use std::collections::BTreeSet;
use std::ops::RangeInclusive;

use crate::span::Span;
use crate::tree::{Node, Symbols};

/// Longer phrases rule out more, but their spellings multiply.
const MAX_SPELLINGS: usize = 16;
const MAX_CHOICES: usize = 64;
const MAX_ROUNDS: u32 = 4;

type Spellings = BTreeSet<Vec<u8>>;

pub enum Need {
    Nothing,
    /// The match starts where the text does.
    Start,
    /// It ends at most `lead` after the start of the match.
    Mark {
        mark: Mark,
        lead: Span,
    },
    All(Vec<Need>),
    Any(Vec<Need>),
}

pub enum Mark {
    OneOf(Spellings),
    /// As in [`Node::Foreign`].
    Foreign(Vec<RangeInclusive<u16>>),
    /// This many of these symbols in a row.
    Run(u32, Symbols),
}

impl Need {
    /// For a node that starts at most `lead` into the match.
    pub fn of(node: &Node, lead: Span) -> Self {
        if let Some(spellings) = spell(node) {
            return Self::literal(spellings, lead.then(Span::of(node)));
        }
        match node {
            Node::Foreign(units) => Self::Mark {
                mark: Mark::Foreign(units.clone()),
                lead: lead.then(Span::of(node)),
            },
            Node::Repeat {
                node,
                min: min @ 2..,
                ..
            } if let Some(symbols) = solid(node) => Self::Mark {
                mark: Mark::Run(*min, symbols),
                lead: lead.then(Span {
                    symbols: *min,
                    ..Span::default()
                }),
            },
            Node::Ahead(node) | Node::Repeat { node, min: 1.., .. } => Self::of(node, lead),
            Node::Choice(nodes) => {
                let needs: Vec<Self> = nodes.iter().map(|node| Self::of(node, lead)).collect();
                if needs.iter().any(|need| matches!(need, Self::Nothing)) {
                    Self::Nothing
                } else {
                    Self::Any(needs)
                }
            }
            Node::Sequence(nodes) => Self::of_sequence(nodes, lead),
            _ => Self::Nothing,
        }
    }

    fn of_sequence(nodes: &[Node], mut lead: Span) -> Self {
        let mut needs = Vec::new();
        let mut phrase = empty();
        if matches!(nodes.first(), Some(Node::Start)) {
            needs.push(Self::Start);
        }
        for node in nodes {
            let spellings = spell(node);
            if let Some(longer) = spellings.as_ref().and_then(|next| join(&phrase, next)) {
                phrase = longer;
            } else if let Some(spellings) = spellings {
                needs.push(Self::literal(
                    std::mem::replace(&mut phrase, spellings),
                    lead,
                ));
            } else if let Node::Repeat {
                node: body,
                min: min @ 1..,
                ..
            } = node
                && let Some(once) = spell(body)
            {
                // The first rounds end the phrase before, and the last begin the one after.
                let (before, rounds) = repeated(phrase, &once, *min);
                let first_rounds = (0..rounds).fold(lead, |lead, _| lead.then(Span::of(body)));
                needs.extend([Self::literal(before, first_rounds), Self::of(node, lead)]);
                phrase = repeated(empty(), &once, (*min).min(2)).0;
            } else {
                needs.extend([
                    Self::literal(std::mem::replace(&mut phrase, empty()), lead),
                    Self::of(node, lead),
                ]);
            }
            lead = lead.then(Span::of(node));
        }
        needs.push(Self::literal(phrase, lead));
        needs.retain(|need| !matches!(need, Self::Nothing));
        if needs.len() > 1 {
            Self::All(needs)
        } else {
            needs.pop().unwrap_or(Self::Nothing)
        }
    }

    fn literal(spellings: Spellings, lead: Span) -> Self {
        if spellings
            .iter()
            .any(|spelling| matches!(spelling.as_slice(), [] | [b' ']))
        {
            return Self::Nothing;
        }
        Self::Mark {
            mark: Mark::OneOf(spellings),
            lead,
        }
    }

    /// Whether it rules out little of an ordinary text.
    pub fn is_everywhere(&self) -> bool {
        match self {
            Self::Nothing => true,
            Self::Mark {
                mark: Mark::Run(length, symbols),
                ..
            } => *length < 6 && symbols >> b'e' & 1 == 1,
            Self::Start | Self::Mark { .. } => false,
            Self::All(needs) => needs.iter().all(Self::is_everywhere),
            Self::Any(needs) => needs.iter().any(Self::is_everywhere),
        }
    }

    /// A guess at how seldom a text meets it: the length of the shortest phrase that would do.
    pub fn rarity(&self) -> usize {
        match self {
            // A run is looked for in the text itself, so it comes last.
            Self::Nothing
            | Self::Start
            | Self::Mark {
                mark: Mark::Run(..),
                ..
            } => 0,
            Self::Mark {
                mark: Mark::Foreign(_),
                ..
            } => usize::MAX,
            Self::Mark {
                mark: Mark::OneOf(spellings),
                ..
            } => spellings.iter().map(Vec::len).min().unwrap_or(usize::MAX),
            Self::All(needs) => needs.iter().map(Self::rarity).max().unwrap_or(0),
            Self::Any(needs) => needs.iter().map(Self::rarity).min().unwrap_or(0),
        }
    }
}

/// The symbols of a node that is one unit and never a space, since spaces in a row are one symbol.
fn solid(node: &Node) -> Option<Symbols> {
    let set = match node {
        Node::Class(set) => *set,
        Node::Symbols(symbols) => symbols
            .iter()
            .try_fold(0, |set, bit| Some(set | 1_u128.checked_shl((*bit).into())?))?,
        _ => return None,
    };
    (set >> b' ' & 1 == 0).then_some(set)
}

/// A phrase with as many of these rounds after it as can be spelt, and their number.
fn repeated(mut phrase: Spellings, once: &Spellings, most: u32) -> (Spellings, u32) {
    let mut rounds = 0;
    while let Some(longer) = join(&phrase, once)
        && rounds < most.min(MAX_ROUNDS)
    {
        phrase = longer;
        rounds += 1;
    }
    (phrase, rounds)
}

fn empty() -> Spellings {
    [Vec::new()].into()
}

/// The outline of everything that a node can consume, if that is a short list.
fn spell(node: &Node) -> Option<Spellings> {
    match node {
        Node::Symbols(symbols) => Some(symbols.iter().map(|symbol| vec![*symbol]).collect()),
        Node::Start
        | Node::Assertion
        | Node::NotAhead
        | Node::Behind
        | Node::Repeat { max: Some(0), .. } => Some(empty()),
        Node::Sequence(nodes) => nodes
            .iter()
            .try_fold(empty(), |phrase, node| join(&phrase, &spell(node)?)),
        Node::Choice(nodes) => nodes.iter().try_fold(Spellings::new(), |mut all, node| {
            all.extend(spell(node)?);
            (all.len() <= MAX_CHOICES).then_some(all)
        }),
        Node::Repeat { node, min, max } if *max == Some(1) || node.is_space() => {
            let mut spellings = spell(node)?;
            if *min == 0 {
                spellings.insert(Vec::new());
            }
            Some(spellings)
        }
        _ => None,
    }
}

fn join(heads: &Spellings, tails: &Spellings) -> Option<Spellings> {
    let joined = |head: &[u8], tail: &[u8]| {
        [
            head,
            if head.ends_with(b" ") {
                tail.strip_prefix(b" ").unwrap_or(tail)
            } else {
                tail
            },
        ]
        .concat()
    };
    let is_few = heads.len() * tails.len() <= MAX_SPELLINGS.max(heads.len()).max(tails.len());
    is_few.then(|| {
        heads
            .iter()
            .flat_map(|head| tails.iter().map(move |tail| joined(head, tail)))
            .collect()
    })
}
