//! A bar chart of speeds, as multiples of memcheck's.

const LEFT: f64 = 110.0;
const LONGEST_BAR: f64 = 420.0;
const TOP: usize = 56;
const ROW: usize = 28;

pub fn bars(rows: Vec<(&str, f64)>) -> String {
    let scale = LONGEST_BAR / rows.iter().map(|&(_, ratio)| ratio).fold(1.0, f64::max);
    let (bottom, level) = (TOP + ROW * rows.len(), LEFT + scale);
    let bar = |(index, (name, ratio)): (usize, &(&str, f64))| {
        let (top, width) = (TOP + ROW * index, ratio * scale);
        format!(
            r##"<text x="{:.0}" y="{baseline}" text-anchor="end">{name}</text>
<rect x="{LEFT}" y="{top}" width="{width:.0}" height="20" fill="#3b6ea5"/>
<text x="{:.0}" y="{baseline}" fill="white">{ratio:.2}</text>
"##,
            LEFT - 8.0,
            LEFT + 6.0,
            baseline = top + 15,
        )
    };
    format!(
        r##"<svg xmlns="http://www.w3.org/2000/svg" width="560" height="{}" font-family="sans-serif" font-size="13">
<rect width="100%" height="100%" fill="white"/>
<text x="16" y="22" font-weight="bold">Speed of llvet run, as a multiple of memcheck's (longer is faster)</text>
{}<line x1="{level:.0}" x2="{level:.0}" y1="{}" y2="{bottom}" stroke="#222" stroke-dasharray="4 3"/>
<text x="{level:.0}" y="{}" text-anchor="middle">memcheck</text>
</svg>
"##,
        bottom + 12,
        rows.iter().enumerate().map(bar).collect::<String>(),
        TOP - 6,
        TOP - 11,
    )
}
