//! Functions, types and JSON as tools.

use needle::tools::{Tool, ToolError};
use needle::{Agent, Error, Json, Needle, NeedleTool, Toolbox, Tools};

use crate::scripted::{Scripted, calling};

/// Books a table.
///
/// # Arguments
///
/// * `guests` - How many
///   people come.
#[needle::tool(name = "tables.book")]
fn book(
    /// Who books.
    name: &str,
    #[needle(range(min = 1, max = 12))] guests: u8,
    r#type: Option<&str>,
    #[serde(default)] notes: &[String],
) -> String {
    format!("{name} {guests} {type:?} {notes:?}")
}

fn json(text: &str) -> Json {
    Json::from_json(text).unwrap()
}

#[test]
fn a_signature_gives_the_arguments_and_its_comments_the_descriptions() {
    let tools = Tools::<book>::of().unwrap();
    let [tool] = tools.list() else { panic!() };
    assert_eq!((tool.name(), tool.description()), ("tables.book", "Books a table."));
    let properties = tool.schema().get("properties").unwrap();
    let guests = r#"{"description": "How many people come.", "type": "integer", "minimum": 1, "maximum": 12}"#;
    assert_eq!(properties.get("guests"), Some(&json(guests)));
    assert_eq!(properties.get("name").unwrap().get("description"), Some(&"Who books.".into()));
    assert_eq!(tool.schema().get("required"), Some(&json(r#"["name", "guests"]"#)));
    assert!(tool.grammar().validate(r#"{"name": "Li", "guests": 13}"#).is_err());
}

#[test]
fn a_function_is_called_by_the_model_and_stays_callable() {
    let turn = calling(&[("tables.book", r#"{"name": "Li", "guests": 2, "type": "booth"}"#)]);
    let (mut agent, _) = Scripted::saying(&[&turn]).agent(Toolbox::new().function::<book>());
    let run = agent.run("A booth for 2, for Li.").unwrap();
    assert_eq!(run.results[0].output, Ok(Json::String(book("Li", 2, Some("booth"), &[]))));
}

/// Dims a lamp.
#[derive(Debug, PartialEq, NeedleTool)]
struct Dim {
    level: u8,
}

macro_rules! tool_sets {
    ($($test:ident $(#[$tagging:meta])?;)*) => {$(
        #[test]
        fn $test() {
            #[derive(Debug, PartialEq, NeedleTool)]
            #[serde(rename_all = "snake_case")]
            $(#[$tagging])?
            enum Action {
                /// Opens a door.
                OpenDoor { door: String },
                Dim(Dim),
                Stop,
            }
            let tools = Tools::<Action>::of().unwrap();
            let told = Vec::from_iter(tools.list().iter().map(|it| (it.name(), it.description())));
            assert_eq!(told, [("open_door", "Opens a door."), ("dim", "Dims a lamp."), ("stop", "")]);

            let turn = calling(&[("stop", "{}"), ("open_door", r#"{"door": "back"}"#), ("dim", r#"{"level": 3}"#)]);
            let (mut agent, _) = Scripted::saying(&[&turn]).agent(Toolbox::new().declare(tools));
            let actions = agent.complete("Stop, open the back, dim to 3").unwrap().read::<Action>();
            let wanted = [Action::Stop, Action::OpenDoor { door: "back".into() }, Action::Dim(Dim { level: 3 })];
            assert_eq!(actions.unwrap(), wanted);
        }
    )*};
}

tool_sets! {
    the_calls_of_an_enum_come_back_typed;
    so_do_those_of_an_internally_tagged_one #[serde(tag = "do")];
    so_do_those_of_an_adjacently_tagged_one #[serde(tag = "do", content = "with")];
}

#[test]
fn what_has_no_object_of_arguments_is_refused_by_name() {
    #[derive(NeedleTool)]
    #[expect(dead_code)]
    enum Bad {
        Fine {},
        Say(String),
    }
    assert!(matches!(Tools::<Bad>::of(), Err(ToolError::NotArguments(name)) if name == "Say"));
    assert!(Tools::<u8>::of().is_err());
}

#[test]
fn two_tools_cannot_have_one_name() {
    let toolbox = Toolbox::new().function::<book>().function::<book>();
    let error = Agent::new(Needle::new(Scripted::saying(&[])), toolbox).unwrap_err();
    assert!(matches!(error, Error::Tool(ToolError::RepeatedName(name)) if name == "tables.book"));
}

#[test]
fn lists_compile_in_each_form_that_servers_use() {
    let schema = r#"{"type": "object", "properties": {"n": {"maximum": 9.5}}, "required": ["n"]}"#;
    let flat = |key| format!(r#"{{"name": "f", "description": "Does.", "{key}": {schema}}}"#);
    let mcp = format!(r#"{{"tools": [{}]}}"#, flat("inputSchema"));
    for list in [
        format!("\u{feff}[{}]\r\n", flat("parameters")),
        format!(r#"[{{"type": "function", "function": {}}}]"#, flat("parameters")),
        format!(r#"{{"jsonrpc": "2.0", "id": 1, "result": {mcp}}}"#),
        flat("input_schema"),
        mcp,
    ] {
        let tools = Tools::compile(&list).unwrap();
        let [tool] = tools.list() else { panic!("{list}") };
        assert_eq!((tool.name(), tool.description()), ("f", "Does."));
        assert!(tool.grammar().validate(r#"{"n": 9.5}"#).is_ok());
        assert!(tool.grammar().validate(r#"{"n": 9.6}"#).is_err());
        let again = Tools::compile(&tool.definition().to_string()).unwrap();
        assert_eq!(Vec::from_iter(again.list().iter().map(Tool::schema)), [tool.schema()]);
    }
    let bare = Tools::compile(r#"[{"name": "ping"}]"#).unwrap();
    assert!(bare.list()[0].grammar().validate("3").is_err());
}

#[test]
fn each_fault_in_a_list_is_reported_with_its_place() {
    let list = r#"{"tools": [{"name": "a"}, 3, {"name": "a"},
        {"name": "b", "inputSchema": {"properties": {"n": {"minimum": "x"}}}}]}"#;
    let error = Tools::compile(list).unwrap_err();
    let places = Vec::from_iter(error.problems().iter().map(|it| it.pointer.as_str()));
    assert_eq!(places, ["/tools/1", "/tools/2", "/tools/3/inputSchema/properties/n/minimum"]);
}
