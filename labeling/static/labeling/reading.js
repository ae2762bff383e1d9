// The left half of the desk: a card's text, and what the server adds to it while the expert reads.

import { fragment } from "./server.js";

const RETRY_MS = 350;
const body = document.getElementById("body");
const earlier = document.getElementById("earlier");
const more = document.getElementById("more");
const words = () => body.querySelector(".words");

// An expert must never take the part of a text that fits for the whole of it.
function showWhetherMore() {
  const text = words();
  more.hidden = !text || text.scrollHeight - text.scrollTop - text.clientHeight < 4;
  if (!more.hidden) more.style.top = `${text.offsetTop + text.clientHeight}px`;
}

export class Reading extends EventTarget {
  constructor(pages) {
    super();
    this.pages = pages;
    body.addEventListener("scroll", showWhetherMore, true);
    new ResizeObserver(showWhetherMore).observe(body);
    more.addEventListener("click", () => this.turnPage(1));
  }

  // Called for the next card too, which is how its explanation is ready in time.
  prepare(card) {
    card.prepared ??= Promise.allSettled([this.#fetch(card, "earlier"), this.#fetch(card, "explanation")]);
  }

  show(card) {
    this.card = card;
    body.replaceChildren();
    document.getElementById("heading").textContent = [card.name, card.company, card.year].filter(Boolean).join(" · ") || `#${card.id}`;
    this.#draw("earlier");
    this.#draw("explanation");
    this.prepare(card);
  }

  turnPage(direction) {
    words().scrollBy({ top: direction * words().clientHeight * 0.8, behavior: "smooth" });
  }

  async openBeside(name) {
    document.getElementById("side").innerHTML = (await fragment(`${this.pages}${this.card.id}/${name}/`)).html;
    const dialog = document.getElementById("side-dialog");
    dialog.showModal();
    dialog.scrollTop = 0;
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
      return;
    }
    const readSoFar = words()?.scrollTop ?? 0;
    body.innerHTML = html ?? '<div class="explanation"><p class="prose words" tabindex="0"></p></div>';
    if (!html) words().textContent = this.card.text;
    words().classList.toggle("dense", words().scrollHeight > words().clientHeight);
    words().scrollTop = readSoFar;
    showWhetherMore();
    if (html) this.dispatchEvent(new Event("explained"));
  }
}
