use glam::{Vec3, vec2};

use super::*;

fn shaped(id: u32, objects: &str) -> String {
    format!(r#"<tile id="{id}"><objectgroup>{objects}</objectgroup></tile>"#)
}

fn property(name: &str, value: &str) -> String {
    format!(r#"<properties><property name="{name}" value="{value}"/></properties>"#)
}

#[test]
fn layers_are_walls_by_name_class_group_or_property() {
    let marked = layer("", &[0, 0, 1]).replace("<data", &format!("{}<data", property("Solid", "true")));
    let unmarked =
        layer(r#"name="Walls""#, &[0, 0, 0, 1]).replace("<data", &format!("{}<data", property("solid", "false")));
    let hidden = layer(r#"name="COLLISION" visible="0""#, &[1]);
    let layers = format!(r#"{hidden}<group class="wall">{}</group>{marked}{unmarked}"#, layer("", &[0, 1]));
    let level = Level::of(&tmx("", "", &layers));
    assert_eq!(level.first_row(), [true, true, true, false]);
    assert!(matches!(level.shapes()[..], [Shape::Tiles(_)]));
    assert!(level.scene.occluders().all(|(_, occluder)| occluder.is_static));
    assert!(
        level.imported.notes[0].contains(r#"layer "COLLISION" (1)"#) && level.imported.notes[0].contains("`solid`")
    );
}

#[test]
fn solid_overrides_every_mark() {
    let tiles = shaped(1, r#"<object width="8" height="8"/>"#);
    let layers =
        [layer(r#"name="Walls""#, &[1]), layer(r#"name="Trees""#, &[0, 2]), layer(r#"name="Water""#, &[0, 0, 1])];
    let objects = r#"<objectgroup><object type="Door" x="24" width="8" height="8"/></objectgroup>"#;
    let map = tmx("", &tiles, &(layers.concat() + objects));
    let row = |names| Level::open(&[("map", &map)], &solid(names)).map(|level| level.first_row());
    assert_eq!(Level::of(&map).first_row(), [true, true, false, false]);
    assert_eq!(row(&["water", "door"]), Ok([false, false, true, true]));
    assert_eq!(row(&[]), Ok([false; 4]));
    let cause = row(&["Walls", "Wals"]).unwrap_err().cause;
    assert!(cause.contains(r#""Wals""#) && cause.contains(r#""Trees", "Walls", "Water""#), "{cause}");
}

#[test]
fn collision_shapes_follow_their_tiles_flips() {
    let tiles = shaped(0, r#"<object><polygon points="0,0 8,0 0,4"/></object>"#);
    let level = Level::of(&tmx("", &tiles, &layer("", &[1, 1 | 1 << 31, 1 | 1 << 29])));
    let probes = [(1.0, 3.0), (7.0, 3.0), (15.0, 3.0), (9.0, 3.0), (16.5, 6.0), (22.0, 0.5)];
    assert_eq!(probes.map(|(x, y)| level.is_wall(x, y)), [true, false, true, false, true, false]);
}

#[test]
fn shapes_for_pickups_and_water_are_no_walls() {
    let tiles =
        shaped(0, r#"<object type="coin" width="8" height="8"/>"#) + &shaped(1, r#"<object width="8" height="8"/>"#);
    let layers = layer("", &[1, 2]) + &layer(r#"name="Water""#, &[0, 0, 2]) + &layer(r#"visible="0""#, &[0, 0, 0, 2]);
    assert_eq!(Level::of(&tmx("", &tiles, &layers)).first_row(), [false, true, false, false]);
}

#[test]
fn shapes_drawn_by_hand_leave_no_seams() {
    let tiles = shaped(0, r#"<object x="0.2" y="3.3" width="7.6" height="1.5"/>"#);
    let level = Level::of(&tmx("", &tiles, &layer(r#"offsetx="0.1""#, &[1; 4])));
    let [Shape::Rect(slab)] = level.shapes()[..] else { panic!("{:?}", level.shapes()) };
    assert_eq!((slab.min.x, slab.max.x), (0.1, 32.1));
}

#[test]
fn a_row_of_isometric_cells_is_one_wall() {
    let level = Level::of(&tmx(r#"orientation="isometric""#, "", &layer(r#"name="walls""#, &[1; 4])));
    assert!(matches!(level.shapes()[..], [Shape::Polygon { outline, .. }] if outline.len() == 4));
}

#[test]
fn isometric_objects_and_collision_shapes_are_projected() {
    let tiles = r#"<grid orientation="isometric" width="8" height="4"/>"#.to_owned()
        + &shaped(0, r#"<object width="4" height="4"/>"#);
    let objects = r#"<objectgroup name="Walls"><object x="8" y="16" width="8" height="8"/></objectgroup>"#;
    let level = Level::of(&tmx(r#"orientation="isometric""#, &tiles, &(layer("", &[1]) + objects)));
    let bounds: Vec<_> = level.shapes().iter().map(|shape| shape.bounds()).collect();
    assert_eq!(bounds, [area(12.0, 4.0, 8.0, 4.0), area(8.0, 12.0, 8.0, 8.0)]);
}

#[test]
fn objects_keep_their_shapes_and_turn_about_their_position() {
    let objects = r#"<objectgroup name="Obstacles" offsetx="100">
        <object y="1" width="8" height="4" rotation="90"/>
        <object y="2" width="8" height="8"><ellipse/></object>
        <object y="3" width="10" height="4"><capsule/></object>
        <object y="4"><polyline points="0,0 5,5"/></object>
        <object y="5" width="8" height="4" rotation="180"><ellipse/></object>
        <object y="6" width="8"/><object y="7"/><object y="8"><point/></object>
        <object y="9" width="8" height="8"><text>Hello</text></object>
        <object y="30" gid="1"/></objectgroup>"#;
    let level = Level::of(&tmx("", "", objects));
    let line = |points: [Vec2; 2]| Shape::Line { points: points.into(), one_sided: false };
    let [rect, circle, capsule, polyline, ellipse, flat, tile] = level.shapes()[..] else {
        panic!("{:?}", level.shapes())
    };
    assert_eq!(*rect, Shape::Rect(area(96.0, 1.0, 4.0, 8.0)));
    assert_eq!(*circle, Shape::Circle { center: vec2(104.0, 6.0), radius: 4.0 });
    assert_eq!(*capsule, Shape::Capsule { ends: [vec2(102.0, 5.0), vec2(108.0, 5.0)], radius: 2.0 });
    assert_eq!(*polyline, line([vec2(100.0, 4.0), vec2(105.0, 9.0)]));
    assert_eq!((ellipse.bounds(), level.is_wall(92.5, 1.5)), (area(92.0, 1.0, 8.0, 4.0), false));
    assert!(matches!(flat, Shape::Line { .. }));
    assert_eq!(*tile, Shape::Rect(area(100.0, 22.0, 8.0, 8.0)));
}

#[test]
fn chunks_far_apart_stay_small() {
    let chunk = |at: i32| format!(r#"<chunk x="{at}" y="{at}" width="2" height="1">0,1</chunk>"#);
    let layers =
        format!(r#"<layer name="Walls"><data encoding="csv">{}{}</data></layer>"#, chunk(-100_000), chunk(100_000));
    let level = Level::of(&tmx(r#"infinite="1""#, "", &layers));
    assert_eq!(level.imported.bounds, area(-799_992.0, -800_000.0, 1_600_008.0, 1_600_008.0));
    assert!(level.is_wall(-799_988.0, -799_996.0) && level.is_wall(800_012.0, 800_004.0));
    assert!(level.shapes().iter().all(|shape| shape.bounds().size() == Vec2::splat(8.0)));
}

#[test]
fn lights_take_their_properties_or_their_shape() {
    let objects = r##"<objectgroup name="Lights"><object x="0" y="0" width="40" height="40"><ellipse/></object></objectgroup>
        <objectgroup><object name="LightSwitch" y="1"/><object name="torch" y="2" visible="0"/>
        <object name="Torch 2" x="3" y="4" rotation="30"><point/><properties><property name="Light Colour" value="#ff0000"/>
        <property name="brightness" value="50"/><property name="cone" value="45"/></properties></object>
        <object x="5" y="6"><properties><property name="glow" type="class" propertytype="PointLight">
        <properties><property name="range" value="33"/></properties></property></properties></object></objectgroup>"##;
    let level = Level::of(&tmx("", "", objects));
    let [drawn, torch, classed] = level.lights()[..] else { panic!("{:?}", level.lights()) };
    assert_eq!((drawn, classed), (&Light::point(vec2(20.0, 20.0), 20.0), &Light::point(vec2(5.0, 6.0), 33.0)));
    assert_eq!((torch.position, torch.radius, torch.color, torch.intensity), (vec2(3.0, 4.0), 48.0, Vec3::X, 0.5));
    assert_eq!((torch.cone.map(|cone| (cone.direction, cone.angle)), level.imported.lights), (Some((30.0, 45.0)), 3));
}

#[test]
fn lights_step_out_of_walls() {
    let moved = |x: f32, y: f32| {
        let light = format!(r#"<objectgroup><object class="light" x="{x}" y="{y}"/></objectgroup>"#);
        let post = r#"<objectgroup><object type="wall" x="16" y="16" width="8" height="2"/></objectgroup>"#;
        let walls = layer(r#"name="Walls""#, &[0, 0, 0, 0, 1, 1, 1, 1]);
        Level::of(&tmx("", "", &format!("{walls}{post}{light}"))).lights()[0].position
    };
    assert_eq!(moved(12.0, 12.0), vec2(12.0, 17.0));
    assert_eq!(moved(12.0, 8.0), vec2(12.0, 7.0));
    assert_eq!(moved(20.0, 15.0), vec2(20.0, 19.0));
    assert_eq!(moved(12.0, 20.0), vec2(12.0, 20.0));
}

#[test]
fn a_light_in_an_outer_wall_steps_into_the_room() {
    let light = r#"<objectgroup><object class="light" x="12" y="20"/></objectgroup>"#;
    let walls = layer(r#"name="Walls""#, &[0, 0, 0, 0, 0, 0, 0, 0, 1, 1, 1, 1]);
    let floor_above = tmx("", "", &format!("{}{walls}{light}", layer("", &[2; 8])));
    let at_the_border = tmx("", "", &(walls + light)).replacen(r#"height="4""#, r#"height="3""#, 1);
    for map in [floor_above, at_the_border] {
        assert_eq!(Level::of(&map).lights()[0].position, vec2(12.0, 15.0));
    }
}

#[test]
fn tiles_that_are_lamps_shine() {
    let level = Level::of(&tmx("", r#"<tile id="0" class="Lantern"/>"#, &layer("", &[0, 1, 2])));
    assert_eq!(level.lights(), [&Light::point(vec2(12.0, 4.0), 48.0)]);
}
