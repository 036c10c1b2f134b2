/** Lets one holder through at a time, in order of arrival. */

export class Queue {
  private tail: Promise<unknown> = Promise.resolve();

  /** Gives the function that ends the turn. Aborting ends it too, and ends the wait for it. */
  async enter(signal?: AbortSignal): Promise<() => void> {
    signal?.throwIfAborted();
    const { promise: left, resolve: leave } = Promise.withResolvers<undefined>();
    const endTurn = () => {
      signal?.removeEventListener('abort', endTurn);
      leave(undefined);
    };
    signal?.addEventListener('abort', endTurn);
    const earlier = this.tail;
    this.tail = earlier.then(() => left);
    await Promise.race([earlier, left]);
    signal?.throwIfAborted();
    return endTurn;
  }

  async run<T>(work: () => Promise<T>): Promise<T> {
    const endTurn = await this.enter();
    try {
      return await work();
    } finally {
      endTurn();
    }
  }
}
