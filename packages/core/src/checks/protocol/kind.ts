/** A protocol check asks whether agent and model understood each other. Every other check is about the task. */
export const isProtocolCheck = ({ type }: { type: string }): boolean =>
  type.startsWith("protocol_");
