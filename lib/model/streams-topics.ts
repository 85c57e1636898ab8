/** How Kafka Streams ends the names of an application's own topics. The group is set for a changelog. */
export const STREAMS_INTERNAL_TOPIC =
  /-(?:(changelog)|repartition|subscription-(?:registration|response)(?:-\d+)?-topic)$/i;
