import { useState } from 'preact/hooks';
import { listNames } from '../../common/quote.js';
import { signIn } from './switching.js';
import { Field } from './ui/controls.js';
import { Icon } from './ui/icon.js';
import { Failure } from './ui/states.js';

interface Props {
  error: unknown;
  /** The files whose edits were unsaved when the last key stopped working. */
  unsaved: string[];
}

export function SignIn({ error, unsaved }: Props) {
  const [key, setKey] = useState('');
  const submit = (event: Event) => {
    event.preventDefault();
    void signIn(key.trim());
  };
  return (
    <main class="sign-in">
      <form class="card stack" onSubmit={submit}>
        <span class="logo large">
          <Icon name="folder" />
        </span>
        <div>
          <h1>Agent File Store</h1>
          <p class="muted">Watch an agent work on your files, approve it, undo it.</p>
        </div>
        <Field label="Key" hint="A tenant's key or the admin key. It is kept for this tab only.">
          <input
            type="password"
            required
            autofocus
            autocomplete="off"
            value={key}
            onInput={(event) => setKey(event.currentTarget.value)}
          />
        </Field>
        <Failure error={error} />
        {unsaved.length > 0 && (
          <p class="note warn">
            Your unsaved edits to {listNames(unsaved)} are kept. Sign in to the same files, without a reload, to save
            them.
          </p>
        )}
        <button type="submit" class="primary">
          Sign in
        </button>
        <p class="muted small">
          Running it locally? <code>npm start</code> prints a link that signs you in.
        </p>
      </form>
    </main>
  );
}
