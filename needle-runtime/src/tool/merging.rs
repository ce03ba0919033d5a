//! Finds at compile time the merged objects that serde could not read back.
//!
//! serde hands each flattened field the members that are left. A plain struct or a tagged name
//! takes its own away, and anything else leaves them all. So a part that may refuse a stranger's
//! key has to come last, and after parts that take theirs.

use super::layout::{Enum, Layout, Struct, Tagging};
use super::strings::is_same;

/// The most forms of one object. Each optional or enum part multiplies them.
const MAX_FORMS: usize = 256;

/// How a layout behaves as one part of an object.
#[derive(Clone, Copy)]
struct Part {
    /// Later parts do not see its keys.
    takes: bool,
    /// It may refuse a key that is not its own.
    picky: bool,
    /// It has keys that are not declared.
    open: bool,
    forms: usize,
}

type Verdict = Result<Part, &'static str>;

const NOT_AN_OBJECT: &str = "a flattened field, or the value of a variant with `tag` and no \
    `content`, must be a struct with named fields, a map or an enum of those; give it a key of its own";
const SHARED_KEY: &str = "two parts of this object have the same key, through `flatten` or `tag`; \
    rename one of them";

macro_rules! attempt {
    ($verdict:expr) => {
        match $verdict {
            Ok(part) => part,
            Err(why) => return Err(why),
        }
    };
}

impl Layout {
    /// Whether `key` is a declared key, an alias or a tag of this layout as a flattened part.
    pub(crate) const fn declares_key(&self, key: &str) -> bool {
        meets(self, Keys::One(key))
    }

    /// Why the objects that this layout merges cannot be generated and read back.
    pub const fn refusal(&self) -> Option<&'static str> {
        let verdict = match self {
            Self::Struct(body) => structure(body, true),
            Self::Enum(body) => {
                let mut index = 0;
                while index < body.variants.len() {
                    let content = body.variants[index].content;
                    if let Some(why) = content.refusal() {
                        return Some(why);
                    }
                    if let (Tagging::Internal(tag), true) = (body.tagging, index < body.tagged)
                        && let Err(why) = beside_tag(content, tag)
                    {
                        return Some(why);
                    }
                    index += 1;
                }
                return None;
            }
            _ => return None,
        };
        if let Err(why) = verdict { Some(why) } else { None }
    }
}

/// `flat` says that it is a flattened field, and not the whole of a variant.
const fn part(layout: &Layout, flat: bool) -> Verdict {
    match layout {
        Layout::Held(field, _) if field.rules.limits_length() => {
            Err("`length` cannot count a flattened map's members; remove it, or nest the map")
        }
        Layout::Held(field, inner) => {
            let part = attempt!(part(inner, flat));
            Ok(Part { picky: part.picky || field.rules.inner.is_some(), ..part })
        }
        Layout::Optional(inner) if flat => {
            let part = attempt!(part(inner, flat));
            Ok(Part { forms: part.forms + 1, ..part })
        }
        Layout::Map([key, value]) => Ok(Part {
            takes: false,
            picky: !(key.is_total && value.is_total),
            open: true,
            forms: 1,
        }),
        Layout::Struct(body) => structure(body, flat),
        Layout::Enum(body) => enumeration(body, flat),
        _ => Err(NOT_AN_OBJECT),
    }
}

const fn structure(body: &Struct, flat: bool) -> Verdict {
    let takes = flat && body.flattened.is_empty() && body.tag.is_none();
    let mut whole = Part { takes: body.tag.is_none(), picky: false, open: false, forms: 1 };
    let mut index = 0;
    while index < body.flattened.len() {
        let layout = &body.flattened[index].1;
        let next = attempt!(part(layout, true));
        if whole.picky || (next.picky && !whole.takes) || (next.open && whole.open) {
            return Err("serde would hand a flattened map or closed variant the keys of another \
                flattened field; put it last, and flatten only plain structs before it");
        }
        if body.closed && !next.takes {
            return Err("serde cannot tell this flattened field's keys from unknown ones; \
                remove `deny_unknown_fields`");
        }
        let earlier = Struct { flattened: body.flattened.split_at(index).0, ..*body };
        if meets(layout, Keys::Of(&Layout::Struct(earlier))) {
            return Err(SHARED_KEY);
        }
        whole = Part { forms: whole.forms * next.forms, ..whole.or(next) };
        if whole.forms > MAX_FORMS {
            return Err("the flattened options and enums combine in more than 256 ways; nest some");
        }
        index += 1;
    }
    Ok(Part { takes, picky: whole.picky || (body.closed && !takes), ..whole })
}

const fn enumeration(body: &Enum, flat: bool) -> Verdict {
    // With an untagged variant, serde reads every variant from a copy of the members.
    let takes = flat && body.tagged == body.variants.len();
    let mut whole = Part { takes, picky: false, open: false, forms: 0 };
    let mut index = 0;
    while index < body.variants.len() {
        let content = body.variants[index].content;
        let named = Part { takes, picky: !takes, open: false, forms: 1 };
        whole = whole.or(match body.tagging {
            _ if index >= body.tagged => attempt!(part(content, false)),
            Tagging::Internal(tag) => attempt!(beside_tag(content, tag)),
            Tagging::External => named,
            Tagging::Adjacent(_) => Part { picky: body.closed && !takes, ..named },
        });
        index += 1;
    }
    Ok(whole)
}

const fn beside_tag(content: &Layout, tag: &str) -> Verdict {
    match content {
        Layout::Unit => Ok(Part { takes: false, picky: false, open: false, forms: 1 }),
        _ if meets(content, Keys::One(tag)) => Err(SHARED_KEY),
        _ => part(content, false),
    }
}

impl Part {
    const fn or(self, other: Self) -> Self {
        Self {
            takes: self.takes && other.takes,
            picky: self.picky || other.picky,
            open: self.open || other.open,
            forms: self.forms + other.forms,
        }
    }
}

#[derive(Clone, Copy)]
enum Keys<'a> {
    One(&'a str),
    Of(&'a Layout),
}

impl Keys<'_> {
    const fn has(self, key: &str, mut aliases: &[&str]) -> bool {
        while let [alias, rest @ ..] = aliases {
            if self.has(alias, &[]) {
                return true;
            }
            aliases = rest;
        }
        match self {
            Self::Of(layout) => meets(layout, Keys::One(key)),
            Self::One(own) => is_same(own, key),
        }
    }
}

/// Whether any key that `layout` declares is among `keys`.
const fn meets(layout: &Layout, keys: Keys<'_>) -> bool {
    let mut found = false;
    match layout {
        Layout::Held(_, inner) | Layout::Optional(inner) => return meets(inner, keys),
        Layout::Struct(body) => {
            found = matches!(body.tag, Some((tag, _)) if keys.has(tag, &[]));
            let (mut fields, mut flattened) = (body.fields, body.flattened);
            while let [field, rest @ ..] = fields {
                (found, fields) = (found || keys.has(field.key, field.aliases), rest);
            }
            while let [(_, part), rest @ ..] = flattened {
                (found, flattened) = (found || meets(part, keys), rest);
            }
        }
        Layout::Enum(body) => {
            let mut index = 0;
            while index < body.variants.len() {
                let variant = &body.variants[index];
                found |= match body.tagging {
                    _ if index >= body.tagged => meets(variant.content, keys),
                    Tagging::External => keys.has(variant.name, variant.aliases),
                    Tagging::Internal(tag) => keys.has(tag, &[]) || meets(variant.content, keys),
                    Tagging::Adjacent([tag, content]) => keys.has(tag, &[content]),
                };
                index += 1;
            }
        }
        _ => {}
    }
    found
}
