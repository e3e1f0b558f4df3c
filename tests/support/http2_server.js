// Serves ranges of FILE over HTTP/2 alone, and prints its port. At each line of input its open
// connections go silent, as when a router forgets them, while new ones still work.
const { readFileSync } = require("fs");
const net = require("net");

const [file, cert, key] = process.argv.slice(2).map((name) => readFileSync(name));
const open = [];

const origin = require("http2").createSecureServer({ cert, key }, (request, answer) => {
  const [first, last] = request.headers.range.match(/\d+/g).map(Number);
  const body = file.subarray(first, last + 1);
  const range = `bytes ${first}-${first + body.length - 1}/${file.length}`;
  answer.writeHead(206, { "content-range": range, "content-length": body.length }).end(body);
});
const router = net.createServer((client) => {
  const server = net.connect(origin.address().port, "127.0.0.1");
  for (const [from, to] of [[client, server], [server, client]]) {
    from.on("error", () => {}).pipe(to);
    open.push(from);
  }
});

origin.listen(0, "127.0.0.1", () => {
  router.listen(0, "127.0.0.1", () => console.log(router.address().port));
});
process.stdin.on("data", () => {
  for (const socket of open.splice(0)) socket.unpipe();
  console.log("silenced");
});
process.stdin.on("end", () => process.exit());
