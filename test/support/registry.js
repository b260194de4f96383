// An npm registry on loopback that serves made-up packages, and may demand a login.
import { execFileSync } from 'node:child_process';
import { createHash } from 'node:crypto';
import { once } from 'node:events';
import fs from 'node:fs';
import http from 'node:http';
import path from 'node:path';
import { onTestFinished } from 'vitest';
import { tempFolder } from './project.js';

function tarball(manifest) {
  const folder = tempFolder();
  fs.mkdirSync(path.join(folder, 'package'));
  fs.writeFileSync(path.join(folder, 'package/package.json'), JSON.stringify(manifest));
  fs.writeFileSync(path.join(folder, 'package/index.js'), `module.exports = '${manifest.version}';\n`);
  return execFileSync('tar', ['-czf', '-', 'package'], { cwd: folder });
}

/**
 * Each manifest is one version of a package, whose module exports that version. Adding one to the list publishes it.
 * Returns the settings files for a home folder.
 */
export async function npmRegistry(manifests, token = null) {
  const packed = [];
  const fileOf = ({ name, version }) => `/${name}/-/${name}-${version}.tgz`;
  const describe = ({ manifest, bytes }, host) => ({
    ...manifest,
    dist: {
      tarball: `http://${host}${fileOf(manifest)}`,
      shasum: createHash('sha1').update(bytes).digest('hex'),
      integrity: `sha512-${createHash('sha512').update(bytes).digest('base64')}`,
    },
  });
  const server = http.createServer(({ url, headers }, response) => {
    packed.push(...manifests.slice(packed.length).map((manifest) => ({ manifest, bytes: tarball(manifest) })));
    if (token && headers.authorization !== `Bearer ${token}`) return response.writeHead(401).end('{}');
    const file = packed.find(({ manifest }) => url === fileOf(manifest));
    if (file) return response.end(file.bytes);
    const versions = packed.filter(({ manifest }) => url === `/${manifest.name}`);
    if (versions.length === 0) return response.writeHead(404).end('{}');
    const listing = {
      name: url.slice(1),
      'dist-tags': { latest: versions.at(-1).manifest.version },
      versions: Object.fromEntries(versions.map((one) => [one.manifest.version, describe(one, headers.host)])),
    };
    return response.setHeader('content-type', 'application/json').end(JSON.stringify(listing));
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  onTestFinished(() => server.close().closeAllConnections());
  const host = `127.0.0.1:${server.address().port}`;
  const npmrc = `registry=http://${host}/\n${token ? `//${host}/:_authToken=${token}\nalways-auth=true\n` : ''}`;
  return { '.npmrc': npmrc, '.yarnrc': `registry "http://${host}/"\n` };
}
