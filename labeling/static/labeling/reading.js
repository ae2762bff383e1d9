// The left half of the desk: a card's text, and what the server adds to it while the expert reads.

import { fragment } from "./server.js";

const RETRY_MS = 350;
const body = document.getElementById("body");
const earlier = document.getElementById("earlier");

export class Reading extends EventTarget {
  constructor(pages) {
    super();
    this.pages = pages;
  }

  // Called for the next card too, which is how its explanation is ready in time.
  prepare(card) {
    card.prepared ??= Promise.allSettled([this.#fetch(card, "earlier"), this.#fetch(card, "explanation")]);
  }

  show(card) {
    this.card = card;
    document.getElementById("heading").textContent = card.heading;
    this.#draw("earlier");
    this.#draw("explanation");
    this.prepare(card);
  }

  async openBeside(name) {
    document.getElementById("side").innerHTML = (await fragment(`${this.pages}${this.card.id}/${name}/`)).html;
    document.getElementById("side-dialog").showModal();
  }

  async #fetch(card, name) {
    for (let pending = true, wait = RETRY_MS; pending && !card.left; wait = Math.min(wait * 1.2, 3000)) {
      const answer = await fragment(`${this.pages}${card.id}/${name}/`);
      if (answer.html !== card[name]) {
        card[name] = answer.html;
        if (card === this.card) this.#draw(name);
      }
      pending = answer.pending;
      if (pending) await new Promise((resolve) => setTimeout(resolve, wait));
    }
  }

  #draw(name) {
    const html = this.card[name];
    if (name === "earlier") {
      earlier.innerHTML = html?.trim() ?? "";
    } else if (html) {
      body.innerHTML = html;
      this.dispatchEvent(new Event("explained"));
    } else {
      body.replaceChildren(Object.assign(document.createElement("p"), { className: "prose", textContent: this.card.text }));
    }
  }
}
