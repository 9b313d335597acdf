import struct

import gdb


def fields(name, value):
    kind = value.type.strip_typedefs()
    if kind.code == gdb.TYPE_CODE_STRUCT:
        for field in kind.fields():
            yield from fields(name + "." + field.name, value[field])
    elif kind.code == gdb.TYPE_CODE_ARRAY:
        for index in range(min(32, kind.range()[1] + 1)):
            yield from fields(f"{name}[{index}]", value[index])
    elif value.is_optimized_out:
        return
    elif kind.code == gdb.TYPE_CODE_FLT:
        real, whole = ("f", "I") if kind.sizeof == 4 else ("d", "Q")
        yield f"{name}={struct.unpack(whole, struct.pack(real, float(value)))[0]}"
    elif kind.code != gdb.TYPE_CODE_PTR and kind.code != gdb.TYPE_CODE_UNION:
        yield f"{name}={int(value) % 2**64}"


class Stop(gdb.Breakpoint):
    count = 0

    def stop(self):
        frame = gdb.newest_frame()
        words, block = ["%x" % frame.pc()], gdb.block_for_pc(frame.pc())
        if frame.pc() in entries:
            gdb.selected_inferior().write_memory(int(frame.read_register("sp")) - 1024, bytes(1024))
        while frame.pc() not in entries:
            for symbol in block:
                if (symbol.is_argument or symbol.is_variable or symbol.is_constant) and symbol.addr_class != gdb.SYMBOL_LOC_STATIC:
                    try:
                        words += fields(symbol.name, symbol.value(frame))
                    except gdb.error:
                        pass
            if block.function:
                break
            block = block.superblock
        print(*words, file=log)
        self.count += 1
        return self.count >= visits


gdb.execute("set breakpoint always-inserted on")
stops = [Stop(f"*{address}", internal=True) for address in addresses]
gdb.execute("run", to_string=True)
while gdb.selected_inferior().pid:
    for stop in stops:
        if stop.count >= visits and stop.enabled:
            stop.enabled = False
    gdb.execute("continue", to_string=True)
log.close()
