package io.runnel.e2e;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import com.sun.jdi.Bootstrap;
import com.sun.jdi.VirtualMachine;
import com.sun.jdi.connect.AttachingConnector;
import com.sun.jdi.connect.Connector;
import com.sun.jdi.event.BreakpointEvent;
import com.sun.jdi.request.BreakpointRequest;
import io.runnel.sandbox.Loopback;
import java.util.Map;

/** Halts a Runnel process at the start of a method, so that a test can kill it just there. */
final class Debugger {
  private final int port = Loopback.freePort();

  String javaOption() {
    return "-agentlib:jdwp=transport=dt_socket,server=y,suspend=n,address="
        + Loopback.HOST
        + ":"
        + port;
  }

  /** Returns once the method is entered for the given time from now. No thread runs after that. */
  void haltAt(String type, String method, int time) throws Exception {
    AttachingConnector socket =
        Bootstrap.virtualMachineManager().attachingConnectors().stream()
            .filter(connector -> connector.transport().name().equals("dt_socket"))
            .findFirst()
            .orElseThrow();
    Map<String, Connector.Argument> arguments = socket.defaultArguments();
    arguments.get("hostname").setValue(Loopback.HOST);
    arguments.get("port").setValue(Integer.toString(port));
    VirtualMachine process = socket.attach(arguments);
    var methods =
        await()
            .until(() -> process.classesByName(type), found -> !found.isEmpty())
            .get(0)
            .methodsByName(method);
    assertThat(methods).as("%s.%s", type, method).hasSize(1);
    BreakpointRequest request =
        process.eventRequestManager().createBreakpointRequest(methods.get(0).location());
    request.addCountFilter(time);
    request.enable();
    await(type + "." + method)
        .until(
            () -> process.eventQueue().remove(100),
            events -> events != null && events.eventIterator().next() instanceof BreakpointEvent);
  }
}
