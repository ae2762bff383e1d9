// Asks for the page's address until the answer is the file, and then saves it.

const status = document.getElementById("preparing");

async function look() {
  const response = await fetch(location.href);
  const name = response.headers.get("Content-Disposition")?.match(/filename="(.+?)"/)[1];
  if (response.status === 202) {
    const page = new DOMParser().parseFromString(await response.text(), "text/html");
    status.replaceChildren(...page.getElementById("preparing").childNodes);
    setTimeout(look, 1500);
  } else if (name) {
    const link = Object.assign(document.getElementById("save"), { href: URL.createObjectURL(await response.blob()), download: name });
    status.hidden = true;
    document.getElementById("prepared").hidden = false;
    link.click();
  } else {
    location.reload();
  }
}

setTimeout(look, 1000);
