//! Generates the JSON Schema, and holds the committed one to it.

use std::borrow::Cow;

use schemars::generate::SchemaSettings;
use schemars::transform::RecursiveTransform;
use schemars::{JsonSchema, Schema, SchemaGenerator, json_schema};
use serde_json::{Value, json};

use super::{Cells, Color, Layer, Numbers, Pair, Rows, SceneFile};

fn numbers(count: usize) -> Value {
    json!({ "type": "array", "items": { "type": "number" }, "minItems": count, "maxItems": count })
}

impl<const N: usize> JsonSchema for Numbers<N> {
    fn schema_name() -> Cow<'static, str> {
        format!("Numbers{N}").into()
    }

    fn json_schema(_: &mut SchemaGenerator) -> Schema {
        numbers(N).try_into().unwrap()
    }
}

macro_rules! schemas {
    ($($name:ident: $schema:tt,)*) => {$(
        impl JsonSchema for $name {
            fn schema_name() -> Cow<'static, str> {
                stringify!($name).into()
            }

            fn json_schema(_: &mut SchemaGenerator) -> Schema {
                json_schema!($schema)
            }
        }
    )*};
}

schemas! {
    Color: { "anyOf": [numbers(3), { "type": "number" }, { "type": "string", "pattern": "^#[0-9a-fA-F]{6}$" }] },
    Pair: { "anyOf": [numbers(2), { "type": "number" }] },
    Rows: { "type": ["array", "string"], "items": { "type": "string" } },
    Cells: { "type": ["array", "integer"], "minimum": 0, "minItems": 1, "items": { "type": "integer", "minimum": 0 } },
    Layer: { "type": "integer", "minimum": 0, "maximum": 31 },
}

/// TOML has no null, and validators do not know Rust's number formats.
fn for_toml(schema: &mut Schema) {
    schema.remove("format");
    if let Some(Value::Array(types)) = schema.get("type")
        && let [kind, null] = &types[..]
        && null == "null"
    {
        schema.insert("type".to_owned(), kind.clone());
    }
    if let Some(Value::Array(choices)) = schema.get("anyOf")
        && let [kind, null] = &choices[..]
        && null["type"] == "null"
    {
        schema.insert("allOf".to_owned(), json!([kind]));
        schema.remove("anyOf");
    }
}

fn generated() -> Schema {
    let settings = SchemaSettings::draft07().with_transform(RecursiveTransform(for_toml));
    settings.into_generator().into_root_schema_for::<SceneFile>()
}

#[test]
fn the_committed_schema_is_current() {
    let path = concat!(env!("CARGO_MANIFEST_DIR"), "/docs/scene.schema.json");
    let text = serde_json::to_string_pretty(&generated()).unwrap() + "\n";
    if std::env::var_os("UMBRA2D_BLESS").is_some() {
        std::fs::write(path, &text).unwrap();
    }
    let committed: Value = serde_json::from_str(&std::fs::read_to_string(path).unwrap()).unwrap();
    assert!(committed == generated().to_value(), "{path} is stale: run this test with UMBRA2D_BLESS=1");
}

#[test]
fn the_manual_names_every_key() {
    let manual = include_str!("../../../docs/scene.md");
    let schema = generated().to_value();
    let tables = schema["definitions"].as_object().unwrap().values().chain([&schema]);
    let keys = tables.filter_map(|table| table["properties"].as_object()).flat_map(|keys| keys.keys());
    let is_named =
        |key: &String| [format!("`{key}`"), format!("[{key}"), format!(".{key}`")].iter().any(|it| manual.contains(it));
    assert_eq!(keys.filter(|key| !is_named(key)).collect::<Vec<_>>(), Vec::<&String>::new());
}
