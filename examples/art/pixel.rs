//! The pixel-art showcase's atlas: tiles of 16 pixels on the left, and figures on the right.

use glam::{IVec2, Vec2, ivec2, vec2};

use crate::noise::random;
use crate::sheet::{Sheet, Texel, rgb};

const KNIGHT: &str = "
......rrr.......
.....rrkkkk.....
....rrkwwssk....
....r.kwssssk...
.....kwsskkkk...
.....ksskekek...
.....kdsssssk...
....kbkddddk..k.
...kbbbyybbbkkok
...kbkbyybkssk*k
...kskbbbbkkkkok
....kknynnk...k.
.....kbbbbk.....
.....kdkkdk.....
.....kdkkdk.....
.....kkk.kkk....";

const SLIME: &str = "
......kkkk......
....kkggggkk....
...kgwwgggggk...
..kggwgggggggk..
..kggggkggkggk..
.kgggggkggkgggk.
.khgggggggggghk.
.khhgggggggghhk.
..kkhhhhhhhhkk..
....kkkkkkkk....";

const CHEST: &str = "
..kkkkkkkkkkkk..
.kyttyttttyttyk.
.kyttyttttyttyk.
.kynnynnnnynnyk.
.kyyyyykkyyyyyk.
.kkkkkkyykkkkkk.
.kyttykyykyttyk.
.kyttyykkyyttyk.
.kynnnnnnnnnnyk.
.kyyyyyyyyyyyyk.
.kkkkkkkkkkkkkk.";

const POT: &str = "
.....kkkkkk.....
....kttttttk....
....ktkkkktk....
.....kttttk.....
....ktnnnntk....
...ktwttttnnk...
...ktyyyyyynk...
...kttttttnnk...
....kttttnnk....
.....knnnnk.....
......kkkk......";

const TORCH: &str = "
.......f........
.......ff.......
......fof.......
......foof......
.....fo*of......
.....fo**of.....
......o**o......
.....kddddk.....
......ktnk......
......ktnk......
......kddk......
.......kk.......";

const CRYSTAL: &str = "
.......k........
......kik.......
.....kiick......
.....kicck......
.....kicmk..k...
..k..kicmk.kik..
.kik.kicmkkicmk.
.kickkicmkicmk..
..kickicmkcmmk..
..kccmkcmkcmk...
...kcmkcmkmmk...
..kddddddddddk..
...kkkkkkkkkk...";

const PILLAR: &str = "
.kkkkkkkkkkkkkk.
.kwwwwwwwwwwwsk.
.kwssssssssssdk.
.kwssssssssssdk.
.kwssssssssssdk.
.ksddddddddddddk
..kkkkkkkkkkkk..
...kdddddddddk..
...kwsdwsdsddk..
...kwsdwsdsddk..
...kwsdwsdsddk..
...kwsdwsdsddk..
...kwsdksdsddk..
...kwsdwkdsddk..
...kwsdwsdsddk..
...kwsdwsdsddk..
...kwsdwsdsddk..
...khsdwsdsddk..
..kwghwwwsssddk.
.kwshssssssssddk
.kddddddddddddk.
.kkkkkkkkkkkkkk.";

pub(crate) fn atlas() -> Sheet {
    let mut atlas = Sheet::empty(256, 32);
    for cell in 0..8 {
        atlas.paste(cell * 16, 0, &Sheet::painted(16, 16, |p| flagstone(p.as_ivec2(), cell as u32)));
    }
    for cell in 0..4 {
        atlas.paste(cell * 16, 16, &Sheet::painted(16, 16, |p| bricks(p.as_ivec2(), cell as u32)));
    }
    atlas.paste(64, 16, &Sheet::painted(16, 16, |p| wall_top(p.as_ivec2())));
    for (cell, art) in (8..).zip([KNIGHT, SLIME, CHEST, POT, TORCH, CRYSTAL, PILLAR]) {
        let rows: Vec<&str> = art.lines().collect();
        let ink_at = |p: Vec2| ink(rows[p.y as usize].as_bytes().get(p.x as usize));
        atlas.paste(cell * 16, 32 - rows.len() as i32, &Sheet::painted(16, rows.len() as i32, ink_at));
    }
    atlas
}

fn matt(color: u32) -> Texel {
    Texel::new(rgb(color), 0.0, 0.0)
}

fn ink(letter: Option<&u8>) -> Texel {
    match letter {
        Some(b'k') => matt(0x221a2e),
        Some(b'w') => matt(0xe8e4e0),
        Some(b's') => matt(0xaaa8b8),
        Some(b'd') => matt(0x6c6a84),
        Some(b'r') => matt(0xe0404c),
        Some(b'b') => matt(0x4c78e0),
        Some(b'y') => matt(0xf8c848),
        Some(b't') => matt(0xb87048),
        Some(b'n') => matt(0x784434),
        Some(b'g') => matt(0x78d858),
        Some(b'h') => matt(0x3c9050),
        Some(b'*' | b'e') => Texel::glowing(rgb(0xfff4c0)),
        Some(b'o') => Texel::glowing(rgb(0xffb838)),
        Some(b'f') => Texel::glowing(rgb(0xf05820)),
        Some(b'i') => Texel::glowing(rgb(0xb8f8ff)),
        Some(b'c') => Texel::glowing(rgb(0x40b8f0)),
        Some(b'm') => Texel::glowing(rgb(0x2860c0)),
        _ => Texel::default(),
    }
}

/// A bevelled block of `size` pixels, in the colours of its joint, shade, face and highlight.
fn block(p: IVec2, size: IVec2, salt: u32, [joint, shade, face, highlight]: [u32; 4]) -> Texel {
    let (at, id) = (p % size, p / size);
    let (near, far) = (at.min_element(), (size - 1 - at).min_element());
    let color = match (near, far) {
        (_, 0) | (0, 1) => joint,
        (0, _) if random(p, salt) < 0.85 => highlight,
        (_, 1) => shade,
        _ if random(p / ivec2(2, 1), salt) < 0.05 => shade,
        _ => face,
    };
    matt(color).shaded(0.8 + 0.3 * random(id, salt + 100))
}

fn flagstone(p: IVec2, cell: u32) -> Texel {
    let size = [ivec2(16, 16), ivec2(16, 8), ivec2(8, 8), ivec2(16, 16)][cell as usize % 4];
    let mossy = cell >= 6 && p.as_vec2().distance(vec2(10.0, 11.0)) < 7.0 * random(p, cell);
    let cracked = cell == 3 && p.x == 3 + p.y * 2 / 3 + (p.y / 3) % 2 && p.y < 10;
    match (mossy, cracked) {
        (true, _) => matt(if random(p, 7) < 0.5 { 0x5c8858 } else { 0x487050 }),
        (_, true) => matt(0x585068),
        _ => block(p, size, cell, [0x504860, 0x787088, 0x8c8498, 0xa49cac]),
    }
}

fn bricks(p: IVec2, cell: u32) -> Texel {
    let shaded = if p.y == 15 && cell >= 2 { 0.4 } else { 1.0 };
    block(p + ivec2(p.y / 4 % 2 * 4, 0), ivec2(8, 4), cell, [0x3c2c40, 0x846064, 0x946c6c, 0xb48c80]).shaded(shaded)
}

fn wall_top(p: IVec2) -> Texel {
    block(p, ivec2(8, 8), 9, [0x241e34, 0x342c48, 0x3c3450, 0x4c4460])
}
