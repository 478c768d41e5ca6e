"""A client of debugpy's adapter, which speaks the Debug Adapter Protocol as an editor does."""

import json
import subprocess
import sys
from itertools import count
from threading import Thread

from tests.drivers import TIMEOUT_SECONDS, wait_until


class DebugAdapterClient:
    def __init__(self, env) -> None:
        self._process = subprocess.Popen(
            [sys.executable, "-m", "debugpy.adapter"],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            env=env,
        )
        self._messages, self._sequence_numbers = [], count(1)
        self._thread_id = None
        self._reader = Thread(target=self._read_messages)
        self._reader.start()

    def launch(self, configuration, path, breakpoint_lines) -> None:
        self.request("initialize", adapterID="debugpy", pathFormat="path")
        self._send_request("launch", configuration | {"python": sys.executable})
        self.wait_for_event("initialized")
        breakpoints = [{"line": line} for line in breakpoint_lines]
        self.request("setBreakpoints", source={"path": str(path)}, breakpoints=breakpoints)
        self.request("setExceptionBreakpoints", filters=["uncaught"])  # VS Code's default
        self.request("configurationDone")

    def request(self, command, **arguments):
        number = self._send_request(command, arguments)
        response = self._take_message(lambda message: message.get("request_seq") == number)
        assert response["success"], response
        return response.get("body")

    def wait_for_event(self, *names):
        return self._take_message(lambda message: message.get("event") in names)

    def wait_for_stop(self):
        """Return the reason and the top frame, or None if the program exits first."""
        event = self.wait_for_event("stopped", "exited")
        if event["event"] == "exited":
            return None
        self._thread_id = event["body"]["threadId"]
        frames = self.request("stackTrace", threadId=self._thread_id)["stackFrames"]
        return event["body"]["reason"], frames[0]

    def evaluate(self, frame, expression) -> str:
        return self.request("evaluate", expression=expression, frameId=frame["id"])["result"]

    def resume(self) -> None:
        self.request("continue", threadId=self._thread_id)

    def close(self) -> None:
        self._send_request("disconnect", {"terminateDebuggee": True})
        self._process.stdin.close()
        self._process.wait(TIMEOUT_SECONDS)
        self._reader.join()
        self._process.stdout.close()

    def _send_request(self, command, arguments) -> int:
        number = next(self._sequence_numbers)
        message = {"seq": number, "type": "request", "command": command, "arguments": arguments}
        body = json.dumps(message).encode()
        self._process.stdin.write(b"Content-Length: %d\r\n\r\n%b" % (len(body), body))
        self._process.stdin.flush()
        return number

    def _take_message(self, predicate):
        message = wait_until(
            lambda: next(filter(predicate, self._messages), None),
            description=lambda: f"a message, after {self._messages}",
        )
        self._messages.remove(message)
        return message

    def _read_messages(self) -> None:
        stream = self._process.stdout
        while header := stream.readline():
            stream.readline()
            self._messages.append(json.loads(stream.read(int(header.split(b":")[1]))))
