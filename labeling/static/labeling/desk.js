// The desk: shows a card, takes its scores, and moves on only once the server has confirmed them.

import { Drafts } from "./drafts.js";
import { Reading } from "./reading.js";
import { Failure, call } from "./server.js";
import { Sliders, onKey } from "./sliders.js";

const byId = (id) => document.getElementById(id);
const desk = byId("desk");
const { api, pages, finished, chosen, owner, leaseMinutes } = desk.dataset;
const sliders = new Sliders(byId("sliders"));
const reading = new Reading(pages);
const drafts = new Drafts(owner);
const trail = JSON.parse(sessionStorage.getItem(`trail:${owner}`)) ?? [];

let card = null;
let ahead = []; // Cards that are leased and loaded, the next one first.
let loading = Promise.resolve();

const inOrder = (byKey) => byKey && sliders.keys.map((key) => byKey[key]);
const inTenths = (scores) => scores.map((score) => Math.round(score * 10));
const about = (action) => `${api}biographies/${card.id}/${action}/`;

function notify(kind, message) {
  for (const notice of byId("notices").children) {
    notice.hidden = notice.dataset.notice !== kind;
    if (!notice.hidden && message) notice.textContent = message;
  }
}

// One thing at a time, so that a second Enter cannot save the next card.
async function attempt(action) {
  if (desk.ariaBusy === "true" && card) return;
  desk.ariaBusy = "true";
  try {
    await action();
  } catch (error) {
    notify(error instanceof Failure ? error.kind : "offline", error instanceof Failure && error.message);
  } finally {
    desk.ariaBusy = "false";
  }
}

function show(next) {
  card = next;
  const draft = drafts.read(card);
  card.assisted ||= draft?.assisted ?? false;
  sliders.load(draft?.tenths ?? (card.label ? inTenths(inOrder(card.label.scores)) : []));
  reading.show(card);
  showSuggestion();
  sliders.focus(sliders.firstUnset);
  desk.dataset.card = card.id;
  byId("scored").hidden = byId("revisions").hidden = !card.label;
  byId("similar").hidden = card.blind;
  byId("back").disabled = !trail.length || Boolean(chosen);
  notify(null);
  scrollTo(0, 0);
}

function showSuggestion() {
  // The plots' own prediction comes first, so that the two are never of different versions.
  const explained = desk.querySelector("[data-suggestion]")?.dataset.suggestion;
  const suggestion = explained ? JSON.parse(explained) : card.suggestion;
  card.suggested = inOrder(suggestion?.scores);
  card.assisted ||= Boolean(suggestion);
  sliders.mark(card.suggested, inOrder(suggestion?.interval));
  byId("accept").disabled = !suggestion;
  byId("unfamiliar").hidden = !suggestion?.unfamiliar;
  colourText();
}

function colourText() {
  desk.querySelector(".explanation")?.dispatchEvent(new CustomEvent("choose", { bubbles: true, detail: sliders.current }));
}

function hold(next) {
  if (!next) return;
  next.heldUntil = Date.now() + (leaseMinutes * 60000) / 2;
  ahead.push(next);
  setTimeout(() => reading.prepare(next)); // After the card on view has been drawn.
}

// A card whose lease may have run out is asked for again: a colleague could have it by now.
async function heldIds() {
  await loading;
  ahead = ahead.filter((held) => held.heldUntil > Date.now());
  return ahead.map((held) => held.id);
}

async function advance() {
  if (!(await heldIds()).length) hold(await call("POST", `${api}next/`, {}));
  if (!ahead.length) return location.assign(finished);
  show(ahead.shift());
  if (!ahead.length) loading = call("POST", `${api}next/`, { besides: [card.id] }).then(hold, () => {});
}

async function leave() {
  drafts.discard(card);
  card.left = true;
  if (chosen) return location.assign(document.referrer.startsWith(`${location.origin}/p/`) ? document.referrer : `${pages}${card.id}/`);
  remember([...trail.slice(-50), card.id]);
  await advance();
  document.body.dispatchEvent(new Event("saved"));
}

function remember(ids) {
  trail.splice(0, Infinity, ...ids);
  sessionStorage.setItem(`trail:${owner}`, JSON.stringify(trail));
}

async function save() {
  if (sliders.firstUnset >= 0) {
    sliders.focus(sliders.firstUnset);
    return notify("incomplete");
  }
  const besides = await heldIds();
  const scores = Object.fromEntries(sliders.keys.map((key, index) => [key, sliders.values[index] / 10]));
  const wantsNext = !chosen && besides.length < 2;
  const body = { scores, revision: card.label?.revision, assisted: card.assisted, besides };
  hold((await call("PUT", about("label") + (wantsNext ? "?next=1" : ""), body)).next);
  await leave();
}

async function back() {
  await loading;
  const previous = await call("POST", `${api}biographies/${trail.at(-1)}/lease/`);
  if (card.heldUntil) ahead.unshift(card);
  remember(trail.slice(0, -1));
  show(previous);
}

const actions = {
  save,
  back,
  skip: () => call("POST", about("skip")).then(leave),
  similar: () => reading.openBeside("similar"),
  revisions: () => reading.openBeside("revisions"),
  zeros: () => sliders.fill(sliders.keys.map(() => 0)),
  accept: () => (sliders.firstUnset < 0 ? sliders.change(inTenths(card.suggested)) : sliders.fill(card.suggested)),
  "keep-mine": async () => {
    card.label = await call("GET", about("label"));
    await save();
  },
  "keep-saved": async () => {
    drafts.discard(card);
    show(await call("POST", about("lease")));
  },
};
const NEEDS_NO_SERVER = ["zeros", "accept"];
const KEYS = { enter: "save", s: "skip", f: "flag", b: "back", z: "zeros", "-": "zeros", a: "accept", m: "similar", h: "revisions", "?": "help" };

for (const [id, action] of Object.entries(actions)) {
  byId(id).addEventListener("click", () => {
    sliders.focus(sliders.current); // Otherwise the next Enter would press this button again.
    if (card) NEEDS_NO_SERVER.includes(id) ? action() : attempt(action);
  });
}

onKey((key) => {
  if (!card || desk.ariaBusy === "true") return key !== "tab" && key.length === 1;
  const turn = { " ": 1, pagedown: 1, pageup: -1 }[key];
  if (turn) reading.turnPage(turn);
  const button = key === "e" ? byId("earlier").querySelector("[data-scores]") : byId(KEYS[key]);
  if (button && !button.hidden) button.click();
  return Boolean(button || turn) || sliders.press(key);
});

document.addEventListener("click", (event) => {
  const offer = event.target.closest("[data-scores]");
  if (offer) {
    sliders.change(inTenths(JSON.parse(offer.dataset.scores)));
    byId("side-dialog").close();
  }
  const plot = event.target.closest("[data-dimension]");
  if (plot || offer) sliders.focus(plot ? Number(plot.dataset.dimension) : 0);
});

byId("flag-form").addEventListener("submit", (event) => {
  const flag = Object.fromEntries(new FormData(event.target));
  if (event.submitter.value) attempt(() => call("POST", about("flag"), flag).then(() => event.target.reset()).then(leave));
});
sliders.addEventListener("change", () => {
  if (card) drafts.write(card, sliders.values);
  if (!desk.querySelector("[data-notice=incomplete]").hidden) notify(null);
});
sliders.addEventListener("highlight", colourText);
reading.addEventListener("explained", showSuggestion);

attempt(chosen ? async () => show(await call("POST", `${api}biographies/${chosen}/lease/`)) : advance);
