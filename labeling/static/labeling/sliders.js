// One slider a dimension. A value is a whole number of tenths, or null while it is unset.

const TOP = 10;

function shown(score, places) {
  return score.toLocaleString(document.documentElement.lang, { minimumFractionDigits: places, maximumFractionDigits: places });
}

export class Sliders extends EventTarget {
  constructor(root) {
    super();
    this.root = root;
    this.rows = [...root.querySelectorAll(".slider")];
    this.inputs = this.rows.map((row) => row.querySelector("input"));
    this.keys = this.rows.map((row) => row.dataset.key);
    this.current = 0;
    this.inputs.forEach((input, index) => {
      // A click or tap on 0 does not move an unset slider, so it fires no input event.
      for (const type of ["input", "pointerup"]) input.addEventListener(type, () => this.#onPointer(index));
      input.addEventListener("focus", () => this.highlight(index));
    });
    this.load([]);
    this.highlight(0);
  }

  get firstUnset() {
    return this.values.indexOf(null);
  }

  // Replaces the values without counting as the person's input.
  load(values) {
    this.values = this.rows.map((_, index) => values[index] ?? null);
    this.rows.forEach((row, index) => {
      const value = this.values[index];
      const text = value === null ? this.root.dataset.unset : shown(value / TOP, 1);
      row.classList.toggle("unset", value === null);
      row.style.setProperty("--at", (value ?? 0) / TOP);
      row.querySelector(".value").textContent = text;
      this.inputs[index].value = value ?? 0;
      this.inputs[index].setAttribute("aria-valuetext", text);
    });
  }

  change(values) {
    this.load(values);
    this.dispatchEvent(new Event("change"));
  }

  // Gives the unset sliders these scores, each rounded to a tenth.
  fill(scores) {
    this.change(this.values.map((value, index) => value ?? Math.round(scores[index] * TOP)));
  }

  // Points at a score under each slider, with an interval where there is one.
  mark(scores, intervals) {
    this.rows.forEach((row, index) => {
      row.querySelector(".marker").hidden = !scores;
      row.querySelector(".interval").hidden = !intervals;
      row.querySelector(".hint").textContent = scores ? `${this.root.dataset.marked} ${shown(scores[index], 2)}` : "";
      row.style.setProperty("--marked", scores?.[index] ?? 0);
      row.style.setProperty("--low", intervals?.[index][0] ?? 0);
      row.style.setProperty("--high", intervals?.[index][1] ?? 0);
    });
  }

  focus(index) {
    const within = Math.max(0, Math.min(index, this.rows.length - 1));
    this.inputs[within].focus({ preventScroll: true });
    this.highlight(within);
    // Many sliders scroll within their panel. Where it is the page that scrolls, the text must stay on view.
    const panel = this.root.closest(".scoring");
    if (panel.scrollHeight > panel.clientHeight) this.rows[within].scrollIntoView({ block: "nearest" });
  }

  highlight(index) {
    this.current = index;
    for (const selector of [".slider", ".guideline"]) {
      this.root.querySelectorAll(selector).forEach((part, position) => part.classList.toggle("current", position === index));
    }
    this.dispatchEvent(new Event("highlight"));
  }

  // Returns whether the key meant something.
  press(key) {
    if (/^[0-9x+]$/.test(key)) {
      this.#set(this.current, /\d/.test(key) ? Number(key) : TOP);
      this.focus(this.current + 1);
    } else if (key === "arrowdown" || key === "arrowup") {
      this.focus(this.current + (key === "arrowdown" ? 1 : -1));
    } else if (key === "arrowright" || key === "arrowleft") {
      const moved = (this.values[this.current] ?? 0) + (key === "arrowright" ? 1 : -1);
      this.#set(this.current, Math.max(0, Math.min(moved, TOP)));
    } else if (key === "backspace" || key === "delete") {
      if (this.values[this.current] === null) this.focus(this.current - 1);
      this.#set(this.current, null);
    } else {
      return false;
    }
    return true;
  }

  #set(index, value) {
    this.change(this.values.with(index, value));
  }

  #onPointer(index) {
    this.#set(index, Number(this.inputs[index].value));
    this.focus(index);
  }
}

// Calls `handle` with each key that is not meant for a field, a dialog or the browser. It returns whether it used it.
export function onKey(handle) {
  document.addEventListener("keydown", (event) => {
    const typing = event.target.matches("textarea, select, input:not([type=range], [type=radio])");
    const activating = ["Enter", " "].includes(event.key) && event.target.matches("a, button, summary");
    const modified = event.ctrlKey || event.metaKey || event.altKey;
    if (typing || activating || modified || document.querySelector("dialog[open]")) return;
    if (handle(event.key.toLowerCase())) event.preventDefault();
  });
}
