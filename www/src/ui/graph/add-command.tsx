import { Plus } from 'lucide-react';
import { useState } from 'react';
import { COMMAND_TYPES, COMMANDS, type CommandType } from '../../document/commands.js';
import type { Place } from '../../document/node-edits.js';
import { addCommand } from '../../state/composing.js';
import { Button } from '../buttons.js';
import { Choice, Dialog } from '../dialog.js';

const GROUPS = Map.groupBy(COMMAND_TYPES, (type) => COMMANDS[type].group);

export function AddCommand({ label, place }: { label: string; place: Place }) {
  const [open, setOpen] = useState(false);
  const add = (type: CommandType): void => {
    setOpen(false);
    void addCommand(place, type);
  };
  return (
    <>
      <Button label={label} icon={Plus} onClick={() => setOpen(true)} />
      {open && (
        <Dialog title="Choose a command" onClose={() => setOpen(false)}>
          {[...GROUPS].map(([group, types]) => (
            <section key={group}>
              <h3>{group}</h3>
              <div className="choices narrow">
                {types.map((type) => (
                  <Choice
                    key={type}
                    title={type}
                    detail={COMMANDS[type].summary}
                    onChoose={() => add(type)}
                  />
                ))}
              </div>
            </section>
          ))}
        </Dialog>
      )}
    </>
  );
}
