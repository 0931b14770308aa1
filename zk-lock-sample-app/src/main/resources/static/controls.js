// Buttons, and the line under them that says what came of a press.

import {NoAnswer} from './api.js';
import {onState} from './watch.js';

/** Writes only changes, because a screen reader repeats whatever is written here. */
export function say(output, mood, text) {
  output.dataset.mood = mood;
  if (output.textContent !== text) {
    output.textContent = text;
  }
}

/**
 * Runs one action of a section at a time, and shows a failure in `output`. Its buttons are only marked as disabled
 * meanwhile: one that really is loses the focus.
 */
export function onPress(button, output, action) {
  const buttons = button.closest('section').querySelectorAll('button');
  button.addEventListener('click', async () => {
    if (button.ariaDisabled) {
      return;
    }
    buttons.forEach(each => each.ariaDisabled = true);
    try {
      await action();
    } catch (error) {
      say(output, error instanceof NoAnswer ? 'silent' : 'bad', error.message);
    }
    buttons.forEach(each => each.ariaDisabled = null);
  });
}

onState(({recovered}) => {
  if (recovered) {
    document.querySelectorAll('[data-mood=silent]').forEach(output => say(output, '', ''));
  }
});
