//! English verbs by the kind of operation that they name, and the operations of a tool.
//!
//! A verb may be in several classes. One that is in none never blocks a call.

use std::collections::{HashMap, HashSet};
use std::ops::BitOr;
use std::sync::LazyLock;

use super::source::{DETERMINERS, Token, contains_word, is_function_word, tokenize};
use crate::internal::Effect;
use crate::tools::Tool;
use crate::tools::words::{parameter_text, stem_word};

/// A set of verb classes.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub(super) struct Classes(u32);

impl Classes {
    pub const READ: Self = Self(1);
    const COMPUTE: Self = Self(1 << 1);
    /// Verbs that take their meaning from their object, such as "make".
    pub const GENERIC: Self = Self(1 << 2);
    /// Verbs that store what the user reports.
    const RECORD: Self = Self(1 << 3);
    const CREATE: Self = Self(1 << 4);
    const CHANGE: Self = Self(1 << 5);
    const START: Self = Self(1 << 6);
    pub const STOP: Self = Self(1 << 7);
    const OPEN: Self = Self(1 << 8);
    const CLOSE: Self = Self(1 << 9);
    const LOCK: Self = Self(1 << 10);
    const UNLOCK: Self = Self(1 << 11);
    const REMIND: Self = Self(1 << 12);
    /// The bit of the first class in `OTHER_CLASSES`.
    const FIRST_OTHER_BIT: usize = 13;

    pub fn intersects(self, other: Self) -> bool {
        self.0 & other.0 != 0
    }

    pub fn is_empty(self) -> bool {
        self.0 == 0
    }

    /// Whether each verb with these classes modifies something.
    pub fn is_action(self) -> bool {
        !self.is_empty() && !self.intersects(Self::READ | Self::COMPUTE)
    }
}

impl BitOr for Classes {
    type Output = Self;

    fn bitor(self, other: Self) -> Self {
        Self(self.0 | other.0)
    }
}

const NAMED_CLASSES: [(Classes, &str); 13] = [
    (
        Classes::READ,
        "get list show find search read check look lookup fetch retrieve view display tell \
         describe query browse see explain summarize locate inspect verify return provide give \
         report track obtain know learn count",
    ),
    (
        Classes::COMPUTE,
        "calculate compute estimate predict convert translate compare analyze analyse identify \
         determine forecast solve recommend suggest evaluate measure detect generate simulate \
         perform run build plot train draw fit sort rank conduct assess plan test classify \
         extract define derive integrate discover explore scan monitor access select score model",
    ),
    (
        Classes::GENERIC,
        "set make put get give take turn switch do go let have keep use try help bring fix need",
    ),
    (Classes::RECORD, "log record note report save add file track create submit raise store jot"),
    (
        Classes::CREATE,
        "create add open insert append schedule book register enroll enrol write draft compose \
         enter file log record note save submit raise request place reserve arrange issue report \
         invite sign subscribe start generate build plan",
    ),
    (
        Classes::CHANGE,
        "change update edit modify adjust increase decrease raise lower reduce dim brighten mark \
         move rename reschedule postpone extend renew assign reassign scale correct replace write \
         overwrite drop bump apply",
    ),
    (Classes::START, "start begin launch run enable activate play resume boot arm open deploy"),
    (
        Classes::STOP,
        "stop end halt pause disable deactivate kill terminate cancel shut mute disarm suspend \
         abort silence",
    ),
    (Classes::REMIND, "remind alert wake notify schedule"),
    (Classes::OPEN, "open raise reopen"),
    (Classes::CLOSE, "close shut lower resolve finish complete end"),
    (Classes::LOCK, "lock secure bolt block freeze suspend disable"),
    (Classes::UNLOCK, "unlock unblock unfreeze open"),
];

const OTHER_CLASSES: [&str; 16] = [
    "delete remove erase drop discard clear wipe cancel purge destroy trash empty clean revoke \
     unsubscribe void scrap",
    "send email mail text message notify forward reply post share tell ask invite publish ping \
     write dispatch ship",
    "pay send transfer wire move deposit",
    "move rename relocate transfer reschedule postpone shift ship",
    "copy duplicate clone backup back",
    "buy order purchase book reserve rent hire add request place refill renew",
    "sell",
    "call phone dial ring",
    "restart reboot reset",
    "restore revert undo recover roll",
    "refund reimburse return",
    "approve accept confirm",
    "reject decline deny",
    "print",
    "upload download export import install",
    "repair replace",
];

/// Pairs of groups of words that name opposite directions or states.
const OPPOSITES: [(&str, &str); 6] = [
    ("on", "off"),
    ("up increase raise", "down decrease lower reduce"),
    ("forward forwards ahead next", "back backward backwards previous"),
    ("open opened", "close closed shut"),
    ("enable enabled", "disable disabled"),
    ("show visible", "hide hidden"),
];

/// Whether `left` and `right` are opposites, such as "on" and "off" or "lock" and "unlock".
pub(super) fn are_opposites(left: &Token, right: &Token) -> bool {
    [(left, right), (right, left)].into_iter().any(|(positive, negative)| {
        let is_negated_by = |prefix| negative.stem.strip_prefix(prefix) == Some(&positive.stem);
        OPPOSITES.iter().any(|(first, second)| positive.is_in(first) && negative.is_in(second))
            || positive.stem.len() > 2 && ["un", "dis", "non", "de"].into_iter().any(is_negated_by)
    })
}

/// The past forms that the stemmer does not reduce to their verb.
const IRREGULAR_PAST_FORMS: &str = "sent paid bought sold made took gave got went wrote written \
    froze frozen ran began rang told kept left lost did done had was were been saw thought said \
    forgot spent found";

/// By the verb and by its stem.
static LEXICON: LazyLock<[HashMap<String, Classes>; 2]> = LazyLock::new(|| {
    let other_classes = (Classes::FIRST_OTHER_BIT..).zip(OTHER_CLASSES);
    let other_classes = other_classes.map(|(bit, verbs)| (Classes(1 << bit), verbs));
    let mut lexicon: [HashMap<String, Classes>; 2] = Default::default();
    for (class, verbs) in NAMED_CLASSES.into_iter().chain(other_classes) {
        for verb in verbs.split(' ') {
            for (map, key) in lexicon.iter_mut().zip([verb.into(), stem_word(verb)]) {
                let classes = map.entry(key).or_default();
                *classes = *classes | class;
            }
        }
    }
    lexicon
});

/// The classes of `token` if it is the base form of a verb, as an imperative is.
pub(super) fn classify_imperative(token: &Token) -> Classes {
    LEXICON[0].get(&token.text).copied().unwrap_or_default()
}

/// The classes of `token` in any inflection.
pub(super) fn classify_verb(token: &Token) -> Classes {
    LEXICON[1].get(&token.stem).copied().unwrap_or_default()
}

pub(super) fn is_past_form(token: &Token) -> bool {
    let is_regular = token.text.len() > 4 && token.text.ends_with("ed") && token.stem != token.text;
    is_regular || contains_word(IRREGULAR_PAST_FORMS, &token.text)
}

/// What a tool's name, description and parameters say that it does.
pub(super) struct Operation {
    /// The tool modifies something, as far as its effect or its main verb shows.
    pub is_action: bool,
    /// The tool only reads, as far as those show.
    pub is_lookup: bool,
    /// The tool stores what the user reports, so a statement may ask for it.
    pub is_recording: bool,
    /// The classes of the verbs that may ask for the tool.
    pub classes: Classes,
    pub name: Vec<Token>,
    /// The query has segments that ask for the tool by themselves.
    pub has_own_segments: bool,
    /// The stem of the main verb, if that is not in the lexicon.
    pub unknown_verb: Option<String>,
    /// The stems of the name, without function words and generic verbs.
    pub name_stems: HashSet<String>,
    /// Those, and the same of the description.
    pub stems: HashSet<String>,
    /// The same of the parameters' keys, descriptions and choices.
    pub parameter_stems: HashSet<String>,
}

impl Operation {
    pub fn new(tool: &Tool) -> Self {
        let [name, description, parameters] =
            [tool.name(), tool.description(), &parameter_text(tool)].map(tokenize);
        let main_classes = classify_main_verb(&name, &description);
        // An unknown first word that takes an object is a verb, as in "Water the plants".
        let has_unknown_verb = main_classes.is_empty()
            && description.get(1).is_some_and(|token| token.is_in(DETERMINERS));
        let is_read_only = tool.get_effect() == Effect::ReadOnly;
        let is_action = !is_read_only && (main_classes.is_action() || has_unknown_verb);

        let first_sentence = tool.description().split(". ").next().unwrap_or_default();
        let summary = description.iter().take_while(|token| token.span.end <= first_sentence.len());
        let mut classes =
            name.iter().chain(summary).map(classify_verb).fold(main_classes, BitOr::bitor);
        if main_classes.intersects(Classes::GENERIC | Classes::CHANGE) && is_action {
            classes =
                classes | Classes::CHANGE | Classes::CREATE | Classes::START | Classes::REMIND;
            // A tool that sets a state can set either end of it.
            let schema = tool.schema().to_string();
            if ["\"boolean\"", "\"enum\"", "\"const\""].iter().any(|word| schema.contains(word)) {
                classes = classes | Classes::STOP | Classes::OPEN | Classes::CLOSE;
                classes = classes | Classes::LOCK | Classes::UNLOCK;
            }
        }
        let name_stems = collect_content_stems(&name);
        Operation {
            is_action,
            is_lookup: is_read_only || main_classes.intersects(Classes::READ),
            is_recording: main_classes.intersects(Classes::RECORD),
            classes,
            stems: &name_stems | &collect_content_stems(&description),
            name_stems,
            name,
            has_own_segments: false,
            unknown_verb: has_unknown_verb.then(|| description[0].stem.clone()),
            parameter_stems: collect_content_stems(&parameters),
        }
    }

    pub fn has_stem(&self, stem: &str) -> bool {
        self.stems.contains(stem) || self.parameter_stems.contains(stem)
    }
}

/// The description's first word decides, since a name such as `order_status` may start with a noun.
fn classify_main_verb(name: &[Token], description: &[Token]) -> Classes {
    let described = description.first().map(classify_verb).unwrap_or_default();
    let mut named = name.iter().map(classify_imperative);
    let first_named = name.first().map(classify_imperative).unwrap_or_default();
    if first_named == Classes::READ || first_named == Classes::READ | Classes::GENERIC {
        first_named
    } else if !described.is_empty() {
        described
    } else {
        named.find(|classes| !classes.is_empty()).unwrap_or_default()
    }
}

fn collect_content_stems(tokens: &[Token]) -> HashSet<String> {
    let is_content = |token: &&Token| {
        !is_function_word(&token.text) && !classify_verb(token).intersects(Classes::GENERIC)
    };
    tokens.iter().filter(is_content).map(|token| token.stem.clone()).collect()
}
