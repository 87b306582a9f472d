package io.runnel.cli.hub;

import com.fasterxml.jackson.annotation.JsonTypeInfo;
import io.runnel.actuator.target.Registrar;
import io.runnel.cli.api.Json;
import io.runnel.github.Priority;
import io.runnel.github.Runners;
import io.runnel.github.Shape;
import io.runnel.schemas.Scope;
import io.runnel.schemas.SetId;
import java.time.Instant;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** One call of a {@link Registrar}, which a joined cluster has the hub make. */
@JsonTypeInfo(use = JsonTypeInfo.Id.SIMPLE_NAME, property = "errand")
sealed interface Errand<T extends Record> {
  T carryOut(Registrar registrar);

  record Request(Scope scope, @Nullable SetId set, Errand<?> errand) {
    static Request read(byte[] body) {
      Request request = Json.MAPPER.readValue(body, Request.class);
      if (!Shape.isWhole(request)) {
        throw new Refusal(400, "The request lacks a field that this hub needs.");
      }
      return request;
    }
  }

  /** Null if the name is taken. */
  record Registered(Runners.@Nullable Registered runner) {}

  record Found(List<Runners.Registration> runners) {}

  record Named(List<String> names) {}

  record Verdict(boolean holds) {}

  record Removed(Runners.Removal removal) {}

  record Register(String name, @Nullable String group, List<String> labels)
      implements Errand<Registered> {
    @Override
    public Registered carryOut(Registrar registrar) {
      return new Registered(
          registrar.register(name, group, labels) instanceof Runners.Registered runner
              ? runner
              : null);
    }
  }

  record Find(String name, Priority priority) implements Errand<Found> {
    @Override
    public Found carryOut(Registrar registrar) {
      return new Found(registrar.find(name, priority).stream().toList());
    }
  }

  record ListOffline() implements Errand<Found> {
    @Override
    public Found carryOut(Registrar registrar) {
      return new Found(registrar.listOffline());
    }
  }

  record ListFree() implements Errand<Named> {
    @Override
    public Named carryOut(Registrar registrar) {
      return new Named(registrar.listFree());
    }
  }

  record HasDropped(String name, Instant made) implements Errand<Verdict> {
    @Override
    public Verdict carryOut(Registrar registrar) {
      return new Verdict(registrar.hasDropped(name, made));
    }
  }

  record ConfirmAccess(Priority priority) implements Errand<Verdict> {
    @Override
    public Verdict carryOut(Registrar registrar) {
      registrar.confirmAccess(priority);
      return new Verdict(true);
    }
  }

  record Remove(long id, Priority priority) implements Errand<Removed> {
    @Override
    public Removed carryOut(Registrar registrar) {
      return new Removed(registrar.tryRemove(id, priority));
    }
  }
}
