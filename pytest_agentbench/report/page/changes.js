function changesView({ scores, repeat, headline, notes, first, rows }) {
  // What both have at the start and the end is left plain.
  function marked(text, other) {
    let start = 0, end = 0;
    const most = Math.min(text.length, other.length);
    while (start < most && text[start] === other[start]) start += 1;
    while (end < most - start && text.at(-1 - end) === other.at(-1 - end)) end += 1;
    const middle = text.slice(start, text.length - end);
    return [text.slice(0, start), middle && html("mark", {}, middle), text.slice(text.length - end)];
  }
  const side = (event, other, whose) => html("div", { "data-side": whose }, !event ? muted("Nothing.")
    : [small(`${event[0]}: ${event[1]}`), pre(other ? marked(event[2], other[2]) : event[2])]);
  const row = ([old, now, isSame], at) => html("div", { class: at === first ? "pair first" : "pair", "data-same": isSame },
    at === first && html("b", {}, "First difference"), side(old, now, "baseline"), side(now, old, "this run"));
  const shown = rows.map(row), start = first == null ? rows.length : Math.max(first - 1, 0);
  const folded = (some, text) => some.length > 0 && html("details", {}, html("summary", {}, text), some);
  return part("changes", "What changed",
    html("p", {}, `The score fell from ${score(scores[0])} in the baseline's repeat ${repeat} to ${score(scores[1])}. `,
      html("b", {}, headline)),
    notes.map((note) => muted(note)),
    first != null && html("div", { class: "pair heads" }, html("b", {}, "Baseline"), html("b", {}, "This run")),
    folded(shown.slice(0, start), `${counted(start, "row")} the same`), shown.slice(start, start + 6),
    folded(shown.slice(start + 6), counted(rows.length - start - 6, "later row")));
}
