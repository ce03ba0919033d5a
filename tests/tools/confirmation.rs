//! Calls of destructive tools.

use needle::tools::{Objection, Tool, ToolError};
use needle::{Agent, Error, NeedleTool, Toolbox, Tools};

use crate::scripted::{Scripted, calling, last, shown};

type Log = Vec<String>;

/// Erases a disk.
#[needle::tool(destructive)]
fn erase(#[needle(state)] log: &mut Log, disk: String) {
    log.push(format!("erase {disk}"));
}

/// Mounts a disk.
#[needle::tool]
fn mount(#[needle(state)] log: &mut Log, disk: String) {
    log.push(format!("mount {disk}"));
}

const QUERY: &str = "Mount sda, erase sdb and mount sdc.";

fn build_agent() -> (Agent<Log>, crate::scripted::Prompts) {
    let calls = [
        ("mount", r#"{"disk": "sda"}"#),
        ("erase", r#"{"disk": "sdb"}"#),
        ("mount", r#"{"disk": "sdc"}"#),
    ];
    let toolbox = Toolbox::with_state(Log::new()).function::<erase>().function::<mount>();
    Scripted::saying(&[&calling(&calls)]).agent(toolbox)
}

#[test]
fn destructive_call_and_later_calls_wait_until_confirmed() {
    let (mut agent, _) = build_agent();
    let pending = agent.run(QUERY).unwrap().pending;
    assert_eq!(agent.state(), &["mount sda"]);
    assert_eq!(shown(&pending), [r#"erase({"disk":"sdb"})"#, r#"mount({"disk":"sdc"})"#]);
    assert!(pending[0].needs_confirmation && !pending[1].needs_confirmation);

    let run = agent.confirm(&pending[0]).unwrap();
    assert!(run.results.len() == 2 && run.pending.is_empty());
    assert_eq!(agent.state(), &["mount sda", "erase sdb", "mount sdc"]);
    let second_confirmation = agent.confirm(&pending[0]);
    assert!(matches!(second_confirmation, Err(Error::Tool(ToolError::NotAwaitingConfirmation(_)))));
}

#[test]
fn declined_call_is_blocked_and_reported_to_model() {
    let (mut agent, prompts) = build_agent();
    let pending = agent.run(QUERY).unwrap().pending;
    let blocked = agent.decline(&pending[0]).unwrap().blocked;
    assert!(
        blocked.len() == 2
            && blocked.iter().all(|blocked| blocked.objection == Objection::Declined)
    );
    assert_eq!(agent.state(), &["mount sda"]);
    assert!(last(&prompts).contains("declined"));
}

#[test]
fn new_query_discards_unconfirmed_call() {
    let (mut agent, _) = build_agent();
    let pending = agent.run(QUERY).unwrap().pending;
    assert!(agent.run("Hello.").unwrap().pending.is_empty());
    assert!(agent.confirm(&pending[0]).is_err());
    assert_eq!(agent.state(), &["mount sda"]);
}

#[test]
fn callback_decides_each_destructive_call() {
    for (is_approved, expected_count) in [(true, 3), (false, 1)] {
        let mut agent = build_agent().0.on_confirmation(move |call| {
            assert_eq!(call.name, "erase");
            is_approved
        });
        assert!(agent.run(QUERY).unwrap().pending.is_empty());
        assert_eq!(agent.state().len(), expected_count);
    }
}

fn list_destructive(tools: &[Tool]) -> Vec<&str> {
    tools.iter().filter(|tool| tool.is_destructive()).map(Tool::name).collect()
}

#[test]
#[expect(dead_code)]
fn derived_tool_is_destructive_by_own_attribute_or_inner_type() {
    #[derive(NeedleTool)]
    #[needle(destructive)]
    struct Format {
        disk: String,
    }

    #[derive(NeedleTool)]
    enum Command {
        List,
        #[needle(destructive)]
        Wipe,
        Format(Box<Format>),
        Rebuild {
            #[serde(flatten)]
            format: Format,
        },
    }

    #[derive(NeedleTool)]
    #[serde(tag = "operation")]
    enum DiskOperation {
        Format(Format),
        Check,
    }

    #[derive(NeedleTool)]
    enum Nested {
        Disk(DiskOperation),
        Status,
    }

    #[derive(NeedleTool)]
    #[needle(destructive)]
    enum Power {
        Halt,
        Reboot,
    }

    assert_eq!(list_destructive(Tools::<Format>::of().unwrap().list()), ["Format"]);
    assert_eq!(
        list_destructive(Tools::<Command>::of().unwrap().list()),
        ["Wipe", "Format", "Rebuild"]
    );
    assert_eq!(list_destructive(Tools::<Nested>::of().unwrap().list()), ["Disk"]);
    assert_eq!(list_destructive(Tools::<Power>::of().unwrap().list()), ["Halt", "Reboot"]);
}

#[test]
fn mcp_tool_is_destructive_unless_annotated_otherwise() {
    let tools = Tools::compile(
        r#"[{"name": "bare", "inputSchema": {}},
            {"name": "titled", "inputSchema": {}, "annotations": {"title": "Titled"}},
            {"name": "additive", "inputSchema": {}, "annotations": {"destructiveHint": false}},
            {"name": "reader", "inputSchema": {}, "annotations": {"readOnlyHint": true, "destructiveHint": true}},
            {"name": "openai", "parameters": {}}]"#,
    );
    assert_eq!(list_destructive(tools.unwrap().list()), ["bare", "titled"]);
}

#[test]
fn page_with_next_cursor_is_rejected() {
    let page =
        |cursor| format!(r#"{{"result": {{"tools": [{{"name": "a"}}], "nextCursor": {cursor}}}}}"#);
    assert!(Tools::compile(&page("\"2\"")).unwrap_err().to_string().contains("nextCursor"));
    assert_eq!(Tools::compile(&page("null")).unwrap().list().len(), 1);
}
