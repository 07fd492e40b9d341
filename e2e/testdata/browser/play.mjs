// Plays one match of an example in Chromium: node play.mjs CHROMIUM GAME ADDRESS...
// With HAR_FOLDER set, it exports each player's network log there.
import { join } from "node:path";
import { chromium } from "playwright-core";

const [executablePath, game, ...addresses] = process.argv.slice(2);
const quiet = ["--disable-gpu", "--disable-quic", "--disable-background-networking", "--disable-component-update"];
const onlyLoopback = "--host-resolver-rules=MAP *.localhost 127.0.0.1, MAP * ~NOTFOUND";
const browser = await chromium.launch({ executablePath, args: [...quiet, onlyLoopback] });
const pages = [];
for (const [number] of addresses.entries()) {
  const folder = process.env.HAR_FOLDER;
  const context = await browser.newContext(folder ? { recordHar: { path: join(folder, `p${number}.har`) } } : {});
  context.setDefaultTimeout(90_000);
  pages.push(await context.newPage());
}

const [host, ...guests] = pages;
await host.goto(addresses[0]);
await host.click("#create");
await host.waitForSelector("#status[data-phase=waiting]");
const invitation = new URL(await host.textContent("#link")).search;
for (const [number, guest] of guests.entries()) {
  await guest.goto(addresses[number + 1] + invitation);
  if (game === "cards") await guest.click("#join");
  await guest.waitForSelector("#status[data-phase]");
}
if (game === "cards") await host.click("#deal");

await Promise.all(
  pages.map(async (page, seat) => {
    for (let move = 0; ; move++) {
      const status = await page.waitForSelector("#status[data-phase=turn], #status[data-phase=over]");
      if ((await status.getAttribute("data-phase")) === "over") return;
      await page.evaluate(
        (choice) => {
          const buttons = document.querySelectorAll("#hand button:enabled, #board button:enabled");
          document.getElementById("status").dataset.phase = "moved";
          buttons[choice % buttons.length].click();
        },
        seat === 0 ? move : 6 - (move % 2),
      );
    }
  }),
);
for (const page of pages) await page.context().close();
await browser.close();
