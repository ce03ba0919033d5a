//! Names that every server takes: up to 64 ASCII letters, digits, `_` and `-`.

use super::Request;

const MAX_LEN: usize = 64;

/// The own name of each tool in a request, and the distinct one that is sent for it.
pub(super) struct Names(Vec<(String, String)>);

impl Names {
    pub fn new(request: &Request<'_>) -> Names {
        let made = request.exchanges().flat_map(|it| it.made()).map(|it| it.call.name.as_str());
        let mut all = Vec::from_iter(request.offered().map(|tool| tool.name()).chain(made));
        // Those that need no change go first, so that they keep their names.
        all.sort_by_key(|&name| (sanitize_name(name) != name, name));
        all.dedup();
        let mut names = Vec::<(String, String)>::new();
        for own in all {
            let (stem, mut count) = (sanitize_name(own), 1);
            let mut sent = stem.clone();
            while names.iter().any(|it| it.1 == sent) {
                count += 1;
                sent = format!("{stem:.0$}_{count}", MAX_LEN - 8);
            }
            names.push((own.into(), sent));
        }
        Names(names)
    }

    pub fn sent<'a>(&'a self, own: &'a str) -> &'a str {
        self.0.iter().find(|it| it.0 == own).map_or(own, |it| &it.1)
    }

    pub fn own<'a>(&'a self, sent: &'a str) -> &'a str {
        self.0.iter().find(|it| it.1 == sent).map_or(sent, |it| &it.0)
    }
}

pub(super) fn sanitize_name(name: &str) -> String {
    let lead = (!name.starts_with(|c: char| c.is_ascii_alphabetic() || c == '_')).then_some('_');
    let rest = name.chars().map(|c| if c.is_ascii_alphanumeric() || c == '-' { c } else { '_' });
    lead.into_iter().chain(rest).take(MAX_LEN).collect()
}
