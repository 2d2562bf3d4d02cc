"""What each event adds to the account."""

from __future__ import annotations

from rashomon import model
from rashomon.devrecord import calls
from rashomon.devrecord.diary import PROMPT, Diary
from rashomon.devrecord.folder import Folder
from rashomon.errors import RashomonError
from rashomon.host import account
from rashomon.recorder.log import OpenLog

TYPE_CHECKING = False
if TYPE_CHECKING:
    from rashomon.recorder.moment import Moment


def respond(moment: Moment) -> None:
    if moment.record is None:
        return
    try:
        _log(moment)
    except (RashomonError, OSError) as error:
        if moment.event.kind in (model.START, model.STOP):
            cause = model.plain(str(error).rstrip("."), 300)
            moment.reply.shown.append(f"rashomon: dev-record could not write its log ({cause}).")


def _log(moment: Moment) -> None:
    event, context = moment.event, moment.witness.state.context
    diary = Diary(Folder(context["tree"]), moment.store, event.session)
    state = diary.state
    if not diary.owed or event.kind == model.START:
        from rashomon.devrecord.script import leave_directions

        diary.begin(event.at)
        leave_directions(diary.folder, moment.store)
    state.at, state.ended, state.transcript = event.at, event.kind == model.END, context["transcript"]
    state.process = account.client_process(moment.environ, event.session)
    if event.kind == model.CALL:
        calls.begin(diary, moment)
    elif event.kind == model.RESULT:
        calls.end(diary, moment)
    else:
        _cross(diary, moment)
    diary.save()
    if event.kind in (model.START, model.END):
        _sum_up(diary, moment)


def _cross(diary: Diary, moment: Moment) -> None:
    event = moment.event
    calls.settle(diary, event)
    if event.kind == model.PROMPT:
        from rashomon.devrecord.halts import read_halt

        diary.add(PROMPT, event.at, {"prompt": event.text})
        diary.state.halt = read_halt(event.text)
    elif event.kind == model.STOP:
        diary.state.halt = ""


def _sum_up(diary: Diary, moment: Moment) -> None:
    from rashomon.devrecord import closing

    if moment.event.kind == model.START:
        closing.recover(diary.folder, moment.store, but=moment.event.session)
        return
    if moment.witness.state.windows or moment.witness.state.work.named:
        # The last turn had no Stop, so nobody has looked at what it changed.
        from rashomon.recorder.changes import look_around

        look_around(moment.witness, moment.event)
    if isinstance(moment.witness.log, OpenLog):
        moment.witness.log.commit()  # The summary reads the journal, and the client may not wait for it.
    closing.close(diary)
