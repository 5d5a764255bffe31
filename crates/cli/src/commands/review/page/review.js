// Labels and paths come from the user's file, so they reach the page only through `textContent` and `value`.

const $ = (id) => document.getElementById(id);
const token = new URLSearchParams(location.search).get("token");
const AHEAD = 3;
const MOST_EXAMPLES = 12;

/** The hits in the order of review, the place among them, the label of each example, and the changes to undo. */
let hits = [], at = 0, examples = [], history = [];
/** The closeups that were asked for, what is on show, and the last example that was played. */
let closeups = new Map(), shown = null, played = -1, isSaving = false;

async function ask(path, query, body) {
  const options = body && { method: "POST", headers: { "Content-Type": "application/json" }, body: JSON.stringify(body) };
  const response = await fetch(`${path}?${new URLSearchParams({ token, ...query })}`, options).catch(() => {
    throw new Error("The server has stopped. Start `sonodict review` again, and open its new address.");
  });
  if (!response.ok) throw new Error(await response.text());
  return response.json();
}

function say(text) {
  $("message").textContent = text ?? "";
  $("message").hidden = !text;
}

function element(name, text, properties) {
  return Object.assign(document.createElement(name), { textContent: text }, properties);
}

function closeup(query, width) {
  const key = JSON.stringify([query, width]);
  if (!closeups.has(key)) {
    closeups.set(key, ask("closeup", { ...query, width }));
    closeups.get(key).catch(() => closeups.delete(key));
    if (closeups.size > 40) closeups.delete(closeups.keys().next().value);
  }
  return closeups.get(key);
}

const ofHit = (hit) => closeup({ hit: hit.id }, $("frame").clientWidth);
const ofExample = (example) => closeup({ example }, 320);
const picture = ({ svg }) => `data:image/svg+xml,${encodeURIComponent(svg)}`;
const examplesOf = (label) => examples.flatMap((own, example) => (own === label ? [example] : [])).slice(0, MOST_EXAMPLES);

function play(sound) {
  $("sound").src = `data:audio/wav;base64,${sound.wav}`;
  $("cursor").hidden = sound !== shown?.sound;
  $("sound").play().catch((error) => {
    if (error.name === "NotAllowedError") $("note").textContent = "Press Space once, and the browser lets each hit play by itself.";
  });
}

function moveCursor() {
  const { currentTime, duration, paused } = $("sound");
  $("cursor").style.left = `calc(60px + (100% - 76px) * ${paused ? 0 : currentTime / duration || 0})`;
  if (!paused) requestAnimationFrame(moveCursor);
}

async function playExample(example) {
  const sound = await ofExample(example).catch((error) => say(error.message));
  if (!sound) return;
  played = example;
  $("example").src = picture(sound);
  play(sound);
}

function showExamples(label) {
  const own = examplesOf(label);
  $("examples").hidden = !own.length;
  $("example-buttons").replaceChildren(...own.map((example, place) => element("button", `▶ ${place + 1}`, { onclick: () => playExample(example) })));
  if (own.length && !own.includes(played)) ofExample(own[0]).then((sound) => ($("example").src = picture(sound)), () => {});
}

function showPrecision(label) {
  const isDecided = (hit) => hit.verdict && hit.verdict !== "unsure";
  const rows = [...Map.groupBy(hits, (hit) => hit.label)].map(([name, own]) => {
    const decided = own.filter(isDecided), right = decided.filter((hit) => hit.verdict === "right");
    const row = element("tr", "", { className: name === label ? "current" : "", onclick: () => show(hits.indexOf(own.find((hit) => !hit.verdict) ?? own[0])) });
    const share = decided.length ? `${Math.round((100 * right.length) / decided.length)} %` : "–";
    row.append(...[name, `${own.filter((hit) => hit.verdict).length} of ${own.length}`, share].map((text) => element("td", text)));
    return row;
  });
  $("tallies").replaceChildren(...rows);
  // A wrong hit of an earlier round has lost its confidence.
  const decided = hits.filter((hit) => hit.label === label && isDecided(hit) && hit.confidence).sort((a, b) => b.confidence - a.confidence);
  let right = 0;
  const points = decided.map((hit, rank) => `${30 + 260 * hit.confidence},${120 - (110 * (right += hit.verdict === "right")) / (rank + 1)}`);
  $("curve").setAttribute("points", points.join(" "));
  $("dots").setAttribute("d", points.map((point) => `M${point}h0`).join(""));
}

async function show(place) {
  at = Math.max(0, Math.min(place, hits.length - 1));
  const hit = hits[at], judged = hits.filter((own) => own.verdict).length, showing = (shown = { hit });
  Object.assign($("progress"), { max: hits.length, value: judged });
  $("count").textContent = judged < hits.length ? `${judged} of ${hits.length} judged` : `All ${judged} are judged. The next round is below.`;
  $("undo").disabled = !history.length;
  if (!hit) return;
  $("label").textContent = hit.label || "No label";
  Object.assign($("verdict"), { textContent: hit.verdict ?? "", hidden: !hit.verdict });
  $("facts").textContent = `${hit.path} at ${hit.onset.toFixed(2)} s` + (hit.confidence === null ? "" : `, with a confidence of ${hit.confidence.toFixed(2)}`);
  $("naming").hidden = true;
  $("frame").className = "waiting";
  $("sound").pause();
  showExamples(hit.label);
  showPrecision(hit.label);
  const sound = await ofHit(hit).catch((error) => showing === shown && say(error.message));
  if (showing !== shown) return;
  showing.isReady = true;
  if (!sound) return;
  showing.sound = sound;
  $("picture").src = picture(sound);
  $("frame").className = "";
  $("note").textContent = sound.slowing > 1 ? `Slowed ${sound.slowing} times` : "";
  play(sound);
  for (const next of hits.slice(at + 1, at + 1 + AHEAD)) await ofHit(next).catch(() => {});
}

/** Reads the file, and keeps the order of the hits that are already known. */
async function load() {
  const listing = await ask("hits"), current = hits[at]?.id;
  const places = new Map(hits.map((hit, place) => [hit.id, place]));
  const order = (hit) => places.get(hit.id) ?? places.size + Boolean(hit.verdict);
  hits = listing.hits.sort((a, b) => order(a) - order(b));
  examples = listing.examples;
  document.title = $("file").textContent = listing.file;
  $("command").textContent = listing.next;
  $("folder").textContent = listing.folder;
  await show(hits.findIndex((hit) => hit.id === current));
}

/** Gives whether the changes are in the file. */
async function save(changes) {
  isSaving = true;
  try {
    const saved = await ask("verdicts", {}, changes), byId = new Map(hits.map((hit) => [hit.id, hit]));
    changes.forEach((change, place) => (byId.get(change.id).verdict = change.after = saved[place]));
    say();
    return true;
  } catch (error) {
    await load().catch(() => {});
    say(`Not saved. ${error.message}`);
    return false;
  } finally {
    isSaving = false;
  }
}

/** The place of the first unjudged hit that is `wanted`, from the one after this round to the start. */
function nextOpen(wanted = () => true) {
  const isOpen = (hit) => !hit.verdict && wanted(hit), later = hits.findIndex((hit, place) => place > at && isOpen(hit));
  return later < 0 ? hits.findIndex(isOpen) : later;
}

async function judge(after, chosen = [hits[at]]) {
  // A key that is pressed twice must not judge a hit that nobody has seen.
  if (isSaving || !shown?.isReady) return;
  const changes = chosen.map((hit) => ({ id: hit.id, before: hit.verdict, after })), id = hits[at].id;
  if (!(await save(changes))) return;
  history.push({ id, changes });
  show(nextOpen() < 0 ? at : nextOpen());
}

const group = () => hits.filter((hit) => hit === hits[at] || (hit.label === hits[at].label && (!hit.verdict || hit.verdict === "right")));

for (const verdict of ["right", "wrong", "unsure"]) $(verdict).onclick = () => judge(verdict);
$("replay").onclick = () => shown?.sound && play(shown.sound);
$("back").onclick = () => show(at - 1);
$("skip").onclick = () => show(at + 1);
$("next-label").onclick = () => {
  const place = nextOpen((hit) => hit.label !== hits[at].label);
  if (place >= 0) show(place);
};
$("undo").onclick = async () => {
  if (isSaving || !history.length) return;
  const { id, changes } = history.pop();
  if (await save(changes.map(({ id, before, after }) => ({ id, before: after, after: before })))) show(hits.findIndex((hit) => hit.id === id));
};
$("other").onclick = () => {
  const labels = new Set(hits.flatMap((hit) => [hit.label, hit.verdict]).filter((label) => ![null, "right", "wrong", "unsure"].includes(label)));
  $("labels").replaceChildren(...[...labels].map((value) => element("option", "", { value })));
  $("whole-text").textContent = `Name all ${group().length} of “${hits[at].label}”`;
  $("whole").checked = /^group-\d+$/.test(hits[at].label);
  $("naming").hidden = false;
  $("name").value = "";
  $("name").focus();
};
$("naming").onsubmit = (event) => {
  event.preventDefault();
  document.activeElement.blur();
  if ($("name").value.trim()) judge($("name").value, $("whole").checked ? group() : undefined);
};
$("sound").onplay = moveCursor;
document.onkeydown = (event) => {
  const key = event.key.toLowerCase();
  if (key === "escape") $("naming").hidden = true;
  if (!$("naming").hidden || event.ctrlKey || event.metaKey || event.altKey) return;
  const button = [...document.querySelectorAll("[data-key]")].find((own) => own.dataset.key === key), own = examplesOf(hits[at]?.label);
  if (button) event.preventDefault();
  if (event.repeat) return;
  // Space would also press the button that was clicked last.
  if (button) document.activeElement.blur();
  button?.click();
  if (key === "e" && own.length) playExample(own[(own.indexOf(played) + 1) % own.length]);
};
load().catch((error) => say(error.message));
