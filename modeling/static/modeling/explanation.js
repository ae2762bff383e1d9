// Links an explanation's plots to its words. It listens on the document, as explanations arrive at any time.

function choose(explanation, position) {
  for (const force of explanation.querySelectorAll(".force")) {
    const chosen = Number(force.dataset.dimension) === position;
    force.classList.toggle("chosen", chosen);
    force.querySelector("button").ariaPressed = chosen;
  }
  for (const word of explanation.querySelectorAll("[data-levels]")) {
    word.dataset.level = word.dataset.levels.split(" ")[position];
  }
}

function covers(piece, word) {
  const [start, end] = piece.dataset.words.split(" ").map(Number);
  return start <= Number(word.dataset.word) && Number(word.dataset.word) < end;
}

function light(target) {
  for (const lit of document.querySelectorAll(".explanation .lit")) lit.classList.remove("lit");
  const pointed = target.closest("[data-word], [data-words]");
  if (!pointed) return;
  const explanation = pointed.closest(".explanation");
  const pieces = pointed.dataset.words ? [pointed] : [...explanation.querySelectorAll(".chosen [data-words]")].filter((piece) => covers(piece, pointed));
  const words = [...explanation.querySelectorAll("[data-word]")].filter((word) => pieces.some((piece) => covers(piece, word)));
  for (const part of [...pieces, ...words]) part.classList.add("lit");
}

document.addEventListener("pointerover", (event) => light(event.target));
document.addEventListener("choose", (event) => choose(event.target, event.detail));
document.addEventListener("click", (event) => {
  const force = event.target.closest(".force");
  if (!force) return;
  // Explanations of one text by several models move together.
  const together = force.closest(".side-by-side")?.querySelectorAll(".explanation") ?? [force.closest(".explanation")];
  for (const explanation of together) choose(explanation, Number(force.dataset.dimension));
});
// A cell of a skills matrix opens its own dimension.
document.addEventListener("htmx:load", (event) => {
  const asked = location.hash.match(/^#dimension-(\d+)$/);
  if (asked && event.target.matches(".explanation")) choose(event.target, Number(asked[1]));
});
