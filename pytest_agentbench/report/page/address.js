// The address holds all that is chosen: the score, the filters, the open trial and its open file.
function address() {
  const byNumber = /^#trial-(\d+)$/.exec(location.hash);
  return new URLSearchParams(
    byNumber ? { trial: report.trials?.[byNumber[1]]?.id ?? byNumber[1] } : location.hash.slice(1));
}

function changed(changes) {
  const next = address();
  for (const [name, value] of Object.entries(changes)) value ? next.set(name, value) : next.delete(name);
  return `#${next}`;
}

function go(changes, { replace = false } = {}) {
  if (changed(changes) === changed({})) return;
  const state = replace ? null : { added: Object.keys(changes)[0] };
  history[replace ? "replaceState" : "pushState"](state, "", changed(changes));
  followAddress();
}

// Closing takes back the entry that opening added, so that Back never seems to do nothing.
function leave(name) {
  if (history.state?.added === name) history.back();
  else go({ [name]: null, zoom: null }, { replace: true });
}

const linkTo = (changes, attributes, ...content) => html("a", { ...attributes, href: changed(changes),
  onclick: (event) => {
    if (event.ctrlKey || event.metaKey || event.shiftKey) return;
    event.preventDefault();
    go(changes);
  } }, content);

function closable(name) {
  const dialog = byId(name);
  // A selection that is dragged out of the panel also ends in a click beside it.
  let beganOutside = false;
  dialog.addEventListener("pointerdown", (event) => (beganOutside = event.target === dialog));
  dialog.addEventListener("click", (event) => beganOutside && event.target === dialog && dialog.close());
  dialog.addEventListener("close", () => !dialog.open && address().has(name) && leave(name));
}

const panel = (name, title, subtitle, ...body) => html("article", {},
  html("header", {}, html("div", {}, html("h2", {}, title), subtitle && muted(subtitle)),
    html("button", { onclick: () => byId(name).close() }, "Close")), body);
