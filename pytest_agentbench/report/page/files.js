const bytesOf = (base64) => Uint8Array.from(atob(base64), (char) => char.charCodeAt(0));
const size = (bytes) => (bytes < 10000 ? counted(bytes, "byte")
  : bytes < 1e6 ? `${whole(bytes / 1e3)} kB` : `${fixed(bytes / 1e6, 1)} MB`);

const fileLink = (detail, link, text) => detail.folder && link &&
  html("a", { class: "target", href: detail.folder + link, target: "_blank", rel: "noopener noreferrer" }, text);

// On another web server, a page that an agent wrote would run with this page's origin.
const mayOpen = (file) => source.isServed || location.protocol === "file:" ||
  /\.(txt|md|csv|json|log|pdf|png|jpe?g|gif|webp|mp[34]|wav|webm)$/i.test(file.name);

function download(file, detail) {
  const name = file.name.split("/").at(-1), isCarried = file.asset != null;
  const onclick = (event) => {
    // A browser will not save a link from one local file to another, but opens it.
    if (isCarried && !event.target.href.startsWith("blob:")) {
      const blob = new Blob([bytesOf(detail.asset(file.asset))], { type: "application/octet-stream" });
      event.target.href = URL.createObjectURL(blob);
    }
  };
  return html("a", { class: "target", href: detail.folder + file.link, download: name, onclick }, "Download");
}

function sheet({ name, columns, rows, more }) {
  const colour = (value, otherwise) => (/^[0-9a-f]{6}$/i.test(value) ? `#${value}` : otherwise);
  const shown = (one = {}) => html("td", { title: one.formula, class: one.number && "number", style: {
    color: colour(one.ink, "#000"), background: colour(one.fill, "#fff"), "font-weight": one.bold ? 700 : 400 } }, one.text);
  return html("div", { class: "sheet" }, name && small(`Sheet ${name}`),
    rows.length === 0 ? muted("It is empty.")
      : table(["", ...columns], rows.map(([row, cells]) => [rowHead(row), columns.map((_, n) => shown(cells[n]))])),
    more > 0 && muted(`${counted(more, "more row")} in the file.`));
}

function player(file, detail) {
  const src = file.asset == null ? detail.folder + file.link
    : `data:${file.type};base64,${detail.asset(file.asset)}`;
  const onerror = (event) => event.target.replaceWith(muted("This browser cannot play it. Download it instead."));
  return html(file.player, { src, controls: true, preload: "metadata", onerror });
}

const diffView = (file) => html("details", { class: "diff", open: true },
  html("summary", {}, `Changes from ${file.original}, as the agent was given it`),
  !file.diff ? muted("Its text is the same.") : html("pre", { tabindex: 0 }, file.diff.split("\n").map((text) =>
    html({ "+": "ins", "-": "del" }[text[0]] ?? "span", {}, `${text}\n`))));

function looks(file, detail, framed) {
  const onerror = (event) => event.target.replaceWith(muted("No preview: it is not a valid picture."));
  const picture = ({ label, type, asset }, page) => framed(page,
    html("img", { src: `data:${type};base64,${detail.asset(asset)}`, alt: `${file.name} ${label}`.trim(), onerror }));
  return [
    file.player && player(file, detail), file.tables?.map(sheet),
    file.pictures && html("div", { class: "pages" }, file.pictures.map(picture)),
    file.text && pre(file.text), file.note && muted(file.note), file.original && diffView(file),
  ];
}

function preview(file, number, detail) {
  const enlarging = (page, ...content) => linkTo({ zoom: `${number}.${page}` }, { class: "target" }, content);
  return html("figure", {},
    html("figcaption", {}, html("span", {}, html("b", {}, file.name), " ",
      file.bytes != null && html("span", { class: "muted" }, size(file.bytes))),
    file.link && html("span", {}, (file.pictures || file.tables || file.text || file.player === "video") && enlarging(0, "Enlarge"),
      mayOpen(file) && fileLink(detail, file.link, "Open"), download(file, detail))),
    looks(file, detail, enlarging));
}

function followZoom(detail) {
  const asked = address().get("zoom"), [number, page] = asked?.split(".") ?? [];
  const file = detail?.files?.[Number(number)];
  if (file && byId("zoom")?.dataset.shown === asked) return;
  byId("zoom")?.remove();
  if (!file) return;
  const dialog = document.body.appendChild(html("dialog", { id: "zoom", "aria-label": "Enlarged file", "data-shown": asked },
    panel("zoom", file.name, null, looks(file, detail, (_, image) => image))));
  closable("zoom");
  dialog.showModal();
  const image = page > 0 && dialog.querySelectorAll("img")[page];
  if (image) Promise.allSettled([...dialog.querySelectorAll("img")].map((one) => one.decode())).then(() => image.scrollIntoView());
}
