/** Keeps one session open, and replaces it when its database is damaged or has been replaced. */
import { FootnoteError } from '../protocol/errors.ts';
import { damaged, explainFailure, isDamage } from '../store/failures.ts';
import { Interrupted, Session, type SessionHost } from './session.ts';

/** A fresh database that is damaged this often lies on a failing disk. */
const maxRepairs = 3;

export interface SessionEvents {
  /** `isReplacement`: it follows one that was lost, and so needs filling. */
  onOpen(session: Session, isReplacement: boolean): void;
  log(message: string): void;
}

export class Sessions {
  private readonly host: SessionHost;
  private readonly events: SessionEvents;
  private session?: Session;
  private wasOpen = false;
  private isClosed = false;

  constructor(host: SessionHost, events: SessionEvents) {
    this.host = host;
    this.events = events;
  }

  /** Without opening one. */
  get open(): Session | undefined {
    return this.session;
  }

  current(): Session {
    if (this.isClosed) throw new FootnoteError('cancelled', 'The index has been closed.');
    if (this.session?.store.database.isCurrent()) return this.session;
    this.end();
    const session = (this.session = new Session(this.host));
    try {
      this.events.onOpen(session, this.wasOpen);
    } catch (error) {
      this.end();
      throw error;
    }
    this.wasOpen = true;
    return session;
  }

  /** Starts the work again, on the session then current, whenever it is interrupted or meets damage. */
  async run<Result>(work: (session: Session) => Promise<Result>): Promise<Result> {
    for (let repairs = 0; ;) {
      let session: Session | undefined;
      try {
        return await work((session = this.current()));
      } catch (error) {
        if (error instanceof Interrupted || session?.ended.aborted || session?.store.database.isCurrent() === false)
          continue;
        if (!session || !isDamage(error) || ++repairs > maxRepairs) throw explainFailure(error, this.host.home);
        this.repair(session);
      }
    }
  }

  /** For a look-up, which cannot wait for a rebuild: on damage it starts one, and says so. */
  read<Result>(lookUp: (session: Session) => Result): Result {
    try {
      return lookUp(this.session ?? this.current());
    } catch (error) {
      if (!this.session || !isDamage(error)) throw explainFailure(error, this.host.home);
      this.repair(this.session);
      this.current();
      throw damaged(error);
    }
  }

  /** The next session starts with an empty index. */
  discard(): void {
    this.current().store.database.discard();
    this.end();
  }

  close(): void {
    this.isClosed = true;
    this.end();
  }

  private repair(session: Session): void {
    this.events.log('The index was damaged, and is being rebuilt.');
    session.store.database.discard();
    this.end();
  }

  private end(): void {
    this.session?.end();
    this.session = undefined;
  }
}
