package io.runnel.schemas;

import java.lang.annotation.ElementType;
import java.lang.annotation.Retention;
import java.lang.annotation.RetentionPolicy;
import java.lang.annotation.Target;

/**
 * The format that added a field, an enum constant or a member of a sealed type. An earlier format
 * leaves the field out, and reads it as null, empty, false or 0.
 */
@Internal
@Retention(RetentionPolicy.RUNTIME)
@Target({ElementType.TYPE, ElementType.RECORD_COMPONENT, ElementType.FIELD})
public @interface Since {
  int value();
}
