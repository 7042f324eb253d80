# What tools/figures writes. The input is a list of the runs that `weft run --json` saved.

def median: sort | (.[(length - 1) / 2 | floor] + .[length / 2 | floor]) / 2;

# Three significant digits, or two below 1.
def figure: ((if . < 1 then 1 else 2 end) - (log10 | floor)) as $places | (. * pow(10; $places) | round) as $digits
  | if $places <= 0 then $digits * pow(10; -$places) | tostring
    else ("0" * $places + ($digits | tostring)) | (.[:-$places] | tonumber | tostring) + "." + .[-$places:] end;

def size: if . == 0 then "" elif . >= 1e6 and . % 1e6 == 0 then "\(. / 1e6)M"
  elif . >= 1e6 and (log2 | . == floor) then "2^\(log2)" else tostring end;

def in_first_order(key): to_entries | group_by(.value | key) | sort_by(.[0].key) | map(map(.value));

# The lead over the fastest of some rivals, from one row of each run.
def lead(rivals): map(. as $row | rivals | min_by(.value) // empty
    | {name: .key, lead: (.value / $row.ms), is_estimate: (.key | IN($row.estimates[]))})
  | if length == 0 then null
    else sort_by(.lead) | .[(length - 1) / 2 | floor] + {lead: (map(.lead) | median), least: .[0].lead, most: .[-1].lead} end;

def copy_ms: [.limits | to_entries[] | select(.key | test("copy")) | .value][0];

# One entry for each row. A limit that is no copy is code that a user could write, and so counts as a peer.
def rows: [.[].rows[] | select(.runtime == "sleep" and .ms != null)]
  | (map(select(.test == "saxpy") | {key: .device, value: (.gb_per_s * .ms / copy_ms)}) | from_entries) as $copy_rate
  | in_first_order([.test, .device, .size]) | map({
      test: .[0].test, device: .[0].device, size: .[0].size, family: .[0].family, runs: length, ms: (map(.ms) | median),
      peer: lead(.plain_baselines as $plain | [(.references | to_entries[] | select(.key | IN($plain[]) | not)),
                                               (.limits | to_entries[] | select(.key | test("copy") | not))]),
      baseline: lead(.plain_baselines as $plain | [.references | to_entries[] | select(.key | IN($plain[]))]),
      share: (map(select((.family | IN("saxpy", "scan", "atax", "stencil")) and (.test | test("_host|_passes") | not))
                  | if copy_ms then copy_ms / .ms else (.gb_per_s // empty) / $copy_rate[.device] end)
              | if length == 0 then null else median end)});

# A workload's largest size stands for the others.
def shown: rows | in_first_order([.test, .device]) | map(if .[0].family == "loops" then .[] else max_by(.size) end);

def family_names: shown | in_first_order(.family) | map(.[0].family);

def speed_up: if . == null then "" else
    (if .is_estimate then "~" else "" end) + (if .lead < 0.95 then "**\(.lead | figure)**" else .lead | figure end)
    + (if .least == .most then "" else " (\(.least | figure)–\(.most | figure))" end) end;

# Takes rows of cells under a row of headings, and leaves out the columns that are empty.
def table: transpose | map(select(.[1:] | any(. != ""))) | transpose
  | [.[0], (.[0] | map("---")), .[1:][]] | map("| " + join(" | ") + " |") | join("\n");

def title: "`\(.test)`" + (if .device == "cuda" and .family != "GPU graphs" then " on CUDA" else "" end);

def family_table: [["Test", "Size", "weft ms", "Over a tuned peer", "Which", "Over a baseline", "Which", "Share of a copy"],
  (.[] | [title, (.size | size), (.ms | figure), (.peer | speed_up), .peer.name // "", (.baseline | speed_up),
          .baseline.name // "", (if .share then "\(.share * 100 | round)%" else "" end)])] | table;

# Bars of {text, lead, is_baseline}, on a logarithmic scale from 1/2 to 16.
def chart: def x: 430 + 50 * ([-1, log2, 4] | sort[1]) | round;
  (length * 18 + 4) as $bottom
  | ["<svg xmlns='http://www.w3.org/2000/svg' width='690' height='\($bottom + 20)' font-family='sans-serif' font-size='12'>",
     "<rect width='100%' height='100%' fill='#fff'/>",
     ((0.5, 1, 2, 4, 8, 16) | "<path d='M\(x) 0V\($bottom)' stroke='\(if . == 1 then "#000" else "#ddd" end)'/>"
        + "<text x='\(x)' y='\($bottom + 14)' text-anchor='middle'>\(.)×</text>"),
     (to_entries[] | (.key * 18 + 4) as $y | .value | ([(1 | x), (.lead | x)] | sort) as [$left, $right]
        | (if .is_baseline then "#aaa" elif .lead < 0.95 then "#c77700" elif .lead <= 1.05 then "#2a7ad4" else "#2e8b57" end) as $colour
        | "<text x='370' y='\($y + 11)' text-anchor='end'>\(.text | @html)</text>"
          + "<rect x='\($left)' y='\($y)' width='\($right - $left)' height='14' fill='\($colour)'/>"
          + "<text x='\($right + 4)' y='\($y + 11)'>\(.lead | figure)</text>"),
     "</svg>"] | join("\n");

def family_chart($name): shown | map(select(.family == $name) | {
  text: ((title | gsub("`"; "")) + (if $name == "loops" then ", \(.size | size)" else "" end)),
  lead: ((.peer // .baseline // empty).lead), is_baseline: (.peer == null)}) | chart;

def families: shown | in_first_order(.family) | map(.[0].family as $name
  | "### \({atax: "ATAX"}[$name] // ($name[:1] | ascii_upcase) + $name[1:])\n\n"
    + "![Speed-ups: \($name)](results/\($name | gsub(" "; "_")).svg)\n\n\(family_table)") | join("\n\n");

def losses: [["Test", "Size", "Speed-up", "Over"],
  (rows[] | ([.peer, .baseline | values] | min_by(.lead)) as $rival | select($rival != null and $rival.lead < 0.95)
    | [title, (.size | size), ($rival | speed_up), $rival.name])] | table;

def machine: (rows | group_by(.runs) | reverse | map("\(length) rows ran \(.[0].runs | if . == 1 then "once" else "\(.) times" end)")) as $counts
  | .[0].machine | "The machine is a virtual one, with \(.threads) threads of an \(.cpu) (\(.instruction_set)) and an \(.gpus[0].name).\n"
    + "The build is weft \(.weft) by \(.compiler), \(.vector_compiler) and CUDA \(.cuda). \($counts | join(", and ")).";

def headline_rows: rows as $rows | [
  ["fork_fib", "cpu", "Recursion with no cut-off"],
  ["loop_map", "cpu", "A loop over 100,000 integers", 100000],
  ["steps_stencil", "cpu", "A graph of 4 µs tasks"],
  ["flow_cholesky", "cpu", "A flow of 5 µs tasks"],
  ["gpu_wide", "cuda", "A GPU graph, 32 kernels wide"],
  ["gpu_chain", "cuda", "A chain of empty kernels"],
  ["gpu_replay", "cuda", "The same, replayed"],
  ["gpu_cholesky", "cuda", "A tiled Cholesky on the GPU"],
  ["sort", "cuda", "Sorting 2^28 keys on the GPU", 268435456]
  | . as [$test, $device, $text, $size]
  | $rows[] | select(.test == $test and .device == $device and ($size == null or .size == $size)) | .peer + {text: $text}];

def headline_chart: headline_rows | map(.text += ", over " + (.name | sub("a stream a column.*"; "streams by hand") | sub(" [0-9].*| on (the whole|one).*"; ""))) | chart;
