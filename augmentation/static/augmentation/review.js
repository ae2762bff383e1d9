// The review form: two questions, then approval, correction or rejection, all by keyboard.

import { Sliders, onKey } from "../labeling/sliders.js";

const byId = (id) => document.getElementById(id);

function setUp(form) {
  const sliders = new Sliders(byId("sliders"));
  const questions = [...form.querySelectorAll(".question")];
  const unanswered = () => questions.find((question) => !question.querySelector(":checked"));
  let rejecting = false;

  function outcome() {
    if (rejecting || form.coherent.value === "no") return "reject";
    return form.scores_fit.value === "no" ? "correct" : "approve";
  }

  function update() {
    const now = outcome();
    const correctionAppears = now === "correct" && byId("correction").hidden;
    for (const question of questions) question.classList.toggle("current", question === unanswered());
    for (const label of form.querySelectorAll("[data-when]")) label.hidden = label.dataset.when !== now;
    byId("advice").hidden = now !== "approve";
    byId("correction").hidden = byId("correction").disabled = now !== "correct";
    byId("rejection").hidden = byId("rejection").disabled = now !== "reject";
    byId("reject").ariaPressed = now === "reject";
    byId("submit").disabled = now === "correct" && sliders.values.every((value) => value === null);
    if (correctionAppears) sliders.focus(0);
  }

  function press(key) {
    const answer = { y: "yes", [questions[0].dataset.yes]: "yes", n: "no" }[key];
    const reason = outcome() === "reject" && form.reason[Number(key) - 1];
    if (answer) (unanswered() ?? questions.at(-1)).querySelector(`[value=${answer}]`).click();
    else if (reason) reason.click();
    else if (key === "r") byId("reject").click();
    else if (key === "enter") byId("submit").click();
    else if (key === "escape") startAgain();
    else return outcome() === "correct" && sliders.press(key);
    return true;
  }

  function startAgain() {
    form.reset();
    rejecting = false;
    sliders.change([]);
  }

  byId("reject").addEventListener("click", () => {
    rejecting = !rejecting;
    byId("reject").blur();
    update();
  });
  form.addEventListener("change", update);
  sliders.addEventListener("change", update);
  // An unset slider still has a value, which must not be sent as a correction to 0.
  form.addEventListener("formdata", ({ formData }) => {
    sliders.inputs.forEach((input, index) => sliders.values[index] === null && formData.delete(input.name));
  });
  sliders.mark(JSON.parse(form.dataset.generated));
  update();
  return press;
}

const press = byId("verdict") && setUp(byId("verdict"));
onKey((key) => (key === "u" ? byId("undo")?.click() : press?.(key)));
