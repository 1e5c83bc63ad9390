"""Tool guardrails for the OpenAI Agents SDK, over one long-lived `interlock hook generic`."""

import asyncio
import contextlib
import json
import logging
import uuid
from collections.abc import Awaitable, Callable, Sequence
from pathlib import Path
from typing import Any, Literal, NotRequired, Self, TypedDict, cast

from agents import (
    FunctionTool,
    ToolGuardrailFunctionOutput,
    ToolInputGuardrail,
    ToolInputGuardrailData,
    ToolOutputGuardrail,
    ToolOutputGuardrailData,
)

Action = dict[str, Any]
Describe = Callable[[dict[str, Any]], Action]
"""From a tool's arguments to what the call would do."""

MAX_REPLY_BYTES = 256 << 20
log = logging.getLogger("interlock")


class Reply(TypedDict):
    version: int
    id: str
    verdict: Literal["pass", "ask", "deny"]
    rules: list[str]
    reason: NotRequired[str]
    receipt: NotRequired[str]
    approval: NotRequired[str]
    output: NotRequired[Any]
    note: NotRequired[str]
    warning: NotRequired[str]
    error: NotRequired[str]


OnAsk = Callable[[Action, Reply], Awaitable[bool]]
"""Puts a held call to a person. Only `True` lets it run."""


class NoAnswerError(Exception):
    """interlock is missing, died, hung or said something else than a reply."""


class Interlock:
    """One session. Without `on_ask`, a held call is refused."""

    def __init__(
        self,
        on_ask: OnAsk | None = None,
        *,
        command: Sequence[str] = ("interlock", "hook", "generic"),
        timeout: float = 30,
    ) -> None:
        self._on_ask = on_ask
        self._command = command
        self._timeout = timeout
        self._session = str(uuid.uuid4())
        self._process: asyncio.subprocess.Process | None = None
        self._turn = asyncio.Lock()

    async def __aenter__(self) -> Self:
        await self._report({"event": "session-start", "id": "start"})
        return self

    async def __aexit__(self, *_: object) -> None:
        await self._report({"event": "session-end", "id": "end"})
        await self._stop()

    def protect(self, tool: FunctionTool, describe: Describe | None = None) -> FunctionTool:
        """Add the guardrails to a tool. Without `describe`, it is judged by its arguments' names."""

        def call(data: ToolInputGuardrailData) -> dict[str, Any]:
            arguments = json.loads(data.context.tool_arguments or "{}")
            action = describe(arguments) if describe else {"type": "tool", "name": tool.name, "arguments": arguments}
            return {"id": data.context.tool_call_id, "action": action}

        async def before(data: ToolInputGuardrailData) -> ToolGuardrailFunctionOutput:
            try:
                event = call(data)
            except (ValueError, LookupError, TypeError) as error:
                return ToolGuardrailFunctionOutput.reject_content(f"The call's arguments are wrong: {error!r}")
            return await self._before(event)

        async def after(data: ToolOutputGuardrailData) -> ToolGuardrailFunctionOutput:
            return await self._after(call(data), data.output)

        # Last before the call, so that what it passes does run. First after it, since a rejection ends the list.
        tool.tool_input_guardrails = [*(tool.tool_input_guardrails or []), ToolInputGuardrail(before, "interlock")]
        tool.tool_output_guardrails = [ToolOutputGuardrail(after, "interlock"), *(tool.tool_output_guardrails or [])]
        return tool

    async def _before(self, call: dict[str, Any]) -> ToolGuardrailFunctionOutput:
        try:
            reply = await self._exchange({"event": "before", **call})
        except NoAnswerError as error:
            return ToolGuardrailFunctionOutput.reject_content(f"The call was refused: {error}")
        if reply["verdict"] == "pass":
            return ToolGuardrailFunctionOutput.allow(reply)
        reason = reply.get("reason", "interlock did not let this through.")
        if reply["verdict"] == "ask":
            if self._on_ask is None:
                # The call stays waiting for `interlock approve`.
                return ToolGuardrailFunctionOutput.reject_content(reason, reply)
            if await self._on_ask(call["action"], reply) is True:
                return ToolGuardrailFunctionOutput.allow(reply)
            reason = f"The user declined this call. {reason.splitlines()[0]}"
            await self._report({"event": "after", "outcome": "refused", **call})
        return ToolGuardrailFunctionOutput.reject_content(reason, reply)

    async def _after(self, call: dict[str, Any], output: object) -> ToolGuardrailFunctionOutput:
        withheld = "The call ran, but its output could not be checked and is withheld"
        try:
            reply = await self._exchange({"event": "after", "output": str(output), **call})
        except NoAnswerError as error:
            return ToolGuardrailFunctionOutput.reject_content(f"{withheld}: {error}")
        if "error" in reply:
            return ToolGuardrailFunctionOutput.reject_content(f"{withheld}: {reply['error']}", reply)
        if "note" not in reply:
            return ToolGuardrailFunctionOutput.allow(reply)
        # Rejecting is the SDK's one way to give the model other text. The run goes on.
        return ToolGuardrailFunctionOutput.reject_content(f"{reply.get('output', output)}\n\n{reply['note']}", reply)

    async def _report(self, event: dict[str, Any]) -> None:
        """Send an event on whose reply nothing depends."""
        with contextlib.suppress(NoAnswerError):
            await self._exchange(event)

    async def _exchange(self, event: dict[str, Any]) -> Reply:
        event = {"version": 1, "session": self._session, "cwd": str(Path.cwd()), **event}
        async with self._turn:
            reply = None
            try:
                reply = await asyncio.wait_for(self._round_trip(event), self._timeout)
            except (OSError, ValueError) as error:
                cause = f"interlock gave no answer ({str(error) or 'it took too long'})"
                log.warning("%s", cause)
                raise NoAnswerError(cause) from error
            finally:
                # Also on cancellation: a late reply must not be taken for the next one. The next event starts anew.
                if reply is None:
                    await self._stop()
        if "warning" in reply:
            log.warning("%s", reply["warning"])
        return reply

    async def _round_trip(self, event: dict[str, Any]) -> Reply:
        if self._process is None:
            pipe = asyncio.subprocess.PIPE
            self._process = await asyncio.create_subprocess_exec(
                *self._command, stdin=pipe, stdout=pipe, limit=MAX_REPLY_BYTES
            )
        events, replies = self._process.stdin, self._process.stdout
        assert events is not None
        assert replies is not None
        events.write(json.dumps(event, allow_nan=False).encode() + b"\n")
        await events.drain()
        line = await replies.readline()
        if not line:
            raise ConnectionError("it exited")
        reply = json.loads(line)
        if not isinstance(reply, dict) or reply.get("id") != event["id"] or "verdict" not in reply:
            raise ValueError("that is no reply to this event")
        return cast("Reply", reply)

    async def _stop(self) -> None:
        process, self._process = self._process, None
        if process is not None:
            with contextlib.suppress(ProcessLookupError):
                process.kill()
            await process.wait()
