"""An upstream server that runs as a child process and speaks over its stdin and stdout."""

import shutil
import subprocess
import threading
from collections.abc import Iterator, Sequence
from contextlib import suppress
from pathlib import Path

from tinyjuice import InputError
from tinyjuice_mcp.system.processes import end_group, ends_within

_FINISH_SECONDS = 2  # for the server to exit once its input is closed
_EXIT_SECONDS = 1  # and once it has closed its output


class Child:
    """It inherits the environment, the folder and stderr. Its own children end with it."""

    def __init__(self, command: Sequence[str]) -> None:
        self._name = Path(command[0]).name
        program = shutil.which(command[0]) or command[0]  # finds npx.cmd on Windows
        try:
            self._process = subprocess.Popen(
                [program, *command[1:]], stdin=subprocess.PIPE, stdout=subprocess.PIPE, start_new_session=True
            )
        except OSError as error:
            raise InputError(
                f"Cannot start {command[0]}: {error.strerror}. Hosts start servers with a short PATH, "
                "so give the command's full path, and each argument apart."
            ) from error
        assert self._process.stdin and self._process.stdout
        self._input, self._output = self._process.stdin, self._process.stdout
        self._stopping = threading.Lock()
        self._stopped = False
        threading.Thread(target=self._stop_once_exited, daemon=True).start()

    def send(self, line: bytes) -> None:
        try:
            self._input.write(line)
            self._input.flush()
        except (OSError, ValueError):  # a server that has closed its input and lives on would never answer
            self.finish()
            self.stop()

    def lines(self) -> Iterator[bytes]:
        with self._output:
            # A server that dies while writing leaves half a line, which would run into our next one.
            yield from (line for line in self._output if line.endswith(b"\n"))
        ends_within(self._process, _EXIT_SECONDS)

    def finish(self) -> None:
        with suppress(OSError):
            self._input.close()
        ends_within(self._process, _FINISH_SECONDS)

    def stop(self) -> str:
        with self._stopping:
            if not self._stopped:
                end_group(self._process)
                self._stopped = True
        code = self._process.wait()
        ending = f"was ended by signal {-code}" if code < 0 else f"exited with code {code}"
        return f"The upstream server ({self._name}) {ending}."

    def _stop_once_exited(self) -> None:
        """A process that the server left behind would hold its stdout open, and hide the crash."""
        self._process.wait()
        self.stop()
