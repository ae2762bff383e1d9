// Behaviour that any page may ask for with an attribute.

document.addEventListener("submit", (event) => {
  const question = event.submitter?.dataset.confirm;
  if (question && !confirm(question)) event.preventDefault();
});

document.addEventListener("click", (event) => {
  const copier = event.target.closest("[data-copy]");
  if (copier) {
    // The clipboard API needs HTTPS, which an office network does not have.
    document.getElementById(copier.dataset.copy).select();
    document.execCommand("copy");
  }
  const opener = event.target.closest("[data-open]");
  if (opener) document.getElementById(opener.dataset.open).showModal();
});
