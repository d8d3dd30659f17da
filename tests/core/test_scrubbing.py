import json

import pytest

from conversations.core.parts import ToolCall
from conversations.core.scrubbing import MARK, Scrubber


@pytest.mark.parametrize("ensure_ascii", [True, False])
def test_words_are_found_in_a_calls_arguments_though_json_escapes_them(ensure_ascii):
    secret = 'pä"ss\\word'
    call = ToolCall(id="c", name="log_in", arguments=json.dumps({"with": secret}, ensure_ascii=ensure_ascii))
    [scrubbed] = Scrubber([secret]).parts([call])
    assert json.loads(scrubbed.arguments) == {"with": MARK}
