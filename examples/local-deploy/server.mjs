// Serves the bill of the example in the working folder, on loopback and under a path that only its deployer knows.
import { randomUUID } from 'node:crypto';
import http from 'node:http';
import { pathToFileURL } from 'node:url';

const { bill } = await import(pathToFileURL('src/bill.js'));
const place = `/${randomUUID()}`;
const idle = setTimeout(process.exit, 120_000);

const server = http.createServer((request, response) => {
  const { pathname, searchParams: query } = new URL(request.url, 'http://localhost');
  if (pathname !== place) return response.writeHead(404).end();
  if (request.method === 'DELETE') return response.end(() => process.exit());
  idle.refresh();
  response.end(bill([{ cents: Number(query.get('cents')), quantity: 1 }], query.getAll('guest')).join('\n'));
});
server.listen(0, '127.0.0.1', () => process.send(`http://127.0.0.1:${server.address().port}${place}`));
