/** A `fetch` that honours the editor's proxy settings, the environment's, and the system's certificates. */
import { getCACertificates } from 'node:tls';
import { EnvHttpProxyAgent, fetch, type RequestInit, type Response } from 'undici';
import { FootnoteError } from '../protocol/errors.ts';
import type { Settings } from '../protocol/settings.ts';

export type Fetch = (url: string | URL, init?: RequestInit) => Promise<Response>;

/** Where a setting is absent, `HTTPS_PROXY`, `HTTP_PROXY` and `NO_PROXY` apply. */
export function createProxyFetch({ proxy, noProxy }: Pick<Settings, 'proxy' | 'noProxy'>): Fetch {
  const tls = { ca: [...getCACertificates('default'), ...getCACertificates('system')] };
  try {
    const dispatcher = new EnvHttpProxyAgent({
      httpProxy: proxy || undefined,
      httpsProxy: proxy || undefined,
      noProxy: noProxy?.length ? noProxy.join(',') : undefined,
      connect: tls,
      requestTls: tls,
      proxyTls: tls,
    });
    return (url, init) => fetch(url, { ...init, dispatcher });
  } catch (cause) {
    // The address may hold a password, so it is not repeated.
    const message = 'The proxy in http.proxy, HTTPS_PROXY or HTTP_PROXY is not a URL. Write it as http://host:port.';
    throw new FootnoteError('bad-input', message, { cause });
  }
}
