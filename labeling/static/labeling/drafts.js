// Unsaved scores, kept in the browser so that they outlive a reload or a lost connection.

export class Drafts {
  constructor(owner) {
    this.owner = owner;
  }

  // A draft made before the label last changed is not offered: it would undo the newer save.
  read(card) {
    const draft = JSON.parse(localStorage.getItem(this.#key(card)));
    return draft && draft.revision === (card.label?.revision ?? null) ? draft : null;
  }

  write(card, tenths) {
    const draft = { tenths, revision: card.label?.revision ?? null, assisted: card.assisted };
    localStorage.setItem(this.#key(card), JSON.stringify(draft));
  }

  discard(card) {
    localStorage.removeItem(this.#key(card));
  }

  #key(card) {
    return `draft:${this.owner}:${card.id}`;
  }
}
